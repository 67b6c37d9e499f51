"""Writes the generated part of the C# binding: generate_csharp.py LIBRARY FOLDER."""

import html
import json
import sys
from pathlib import Path

from described import LISTS, Entry, Function, camel, is_every_axis, pascal, read, type_name, word_of

PLAIN = {"bool": "bool", "int32_t": "int", "int64_t": "long", "uint64_t": "ulong"}
PLAIN |= {"double": "double", "const char *": "string", "cv_array *": "NDArray", "void": "void"}
KEYWORDS = "base checked decimal default fixed in object out params ref string".split()


def element_type(c_type: str) -> str:
    return PLAIN.get(c_type.replace("const cv_array", "cv_array")) or type_name(c_type)


def native_type(c_type: str) -> str:
    return "nint" if "*" in c_type else "byte" if c_type == "bool" else PLAIN.get(c_type, "int")


def name_of(parameter: Entry) -> str:
    name = camel(parameter["name"])
    return f"@{name}" if name in KEYWORDS else name


def declared(parameter: Entry) -> str:
    kind, default = element_type(parameter["element"]), parameter.get("default")
    if parameter["role"] in LISTS:
        kind, default = "Dims" if kind == "long" else f"{kind}[]", None
    if "default" not in parameter:
        return f"{kind} {name_of(parameter)}"
    if kind in ("Dims", "Device"):
        value = "default"
    elif kind == "DType" or (isinstance(default, str) and kind != "string"):
        value = f"{kind}.{pascal(default or 'auto')}"
    else:
        kind, value = kind + "?" * (default is None), json.dumps(default)
    return f"{kind} {name_of(parameter)} = {value}"


def listed(parameter: Entry) -> str:
    """A list as an array, with its default."""
    name, default = name_of(parameter), parameter.get("default")
    if parameter["element"] == "int64_t":
        return f"{name}.Or({', '.join(map(str, default or []))})"
    return f"({name} ?? {json.dumps(default or [])})" if "default" in parameter else name


def count(function: Function, length: Entry) -> str:
    lists = function.counted_by(length)
    lengths = [f"{listed(it)}.Length" for it in lists]
    if is_every_axis(lists[0]):
        return f"({name_of(lists[0])}.IsGiven ? {lengths[0]} : -1)"
    return lengths[0] if len(lengths) == 1 else f"Call.Same({', '.join(lengths)})"


def passed(function: Function, parameter: Entry) -> str:
    role, name, kind = parameter["role"], name_of(parameter), element_type(parameter["element"])
    if role in ("result", "results"):
        return name
    if role in ("origin", "length"):
        return "0" if role == "origin" else count(function, parameter)
    if role in LISTS:
        return f"call.List({listed(parameter)})"
    if kind in ("NDArray", "string"):
        return (
            f"{name} is null ? 0 : call.In({name})"
            if "default" in parameter
            else f"call.In({name})"
        )
    if kind in ("bool", "Device"):
        return f"(byte)({name} ? 1 : 0)" if kind == "bool" else f"{name}.Number"
    return name if parameter["element"] in PLAIN else f"(int){name}"


def received(c_type: str, value: str) -> str:
    kind = element_type(c_type)
    forms = {"NDArray": "call.Own({})", "string": "Call.Text({})", "bool": "{} != 0"}
    forms["Device"] = "Device.Of({})"
    return forms.get(kind, "{}" if c_type in PLAIN else f"({kind})({{}})").format(value)


def body(function: Function) -> tuple[str, list[str]]:
    """The type that it returns, and its statements."""
    lines, kinds, values = ["using var call = new Call();"], [], []
    for it in function.results:
        name, kind = name_of(it), element_type(it["element"])
        number = count(function, function.last_length) if it["role"] == "results" else "1"
        lines.append(f"nint {name} = call.Places({number});")
        kinds.append(f"{kind}[]" if it["role"] == "results" else kind)
        one = received(it["element"], f"*({native_type(it['element'])}*){name}")
        values.append(f"call.Own({name}, {number})" if it["role"] == "results" else one)
    arguments = ", ".join(passed(function, it) for it in function.parameters)
    invoked = f"Native.cv_{function.name}({arguments})"
    if function.returns == "void":
        return "void", [*lines, f"{invoked};"]
    if function.returns != "cv_status":
        kind = element_type(function.returns) + "?" * ("*" in function.returns)
        return kind, [*lines, f"return {received(function.returns, invoked)};"]
    lines.append(f"while (call.Again({invoked})) {{ }}")
    if len(kinds) > 1:
        names = [pascal(it["name"]) for it in function.results]
        named = ", ".join(map(" ".join, zip(kinds, names, strict=True)))
        return f"({named})", [*lines, f"return ({', '.join(values)});"]
    return (kinds[0], [*lines, f"return {values[0]}!;"]) if kinds else ("void", lines)


def members(function: Function) -> tuple[str, str, str]:
    """Those of Native, of Cv and of NDArray."""
    parameters = ", ".join(f"{native_type(it['type'])} {name_of(it)}" for it in function.parameters)
    native = f"{native_type(function.returns)} cv_{function.name}({parameters})"
    name, arguments, (kind, lines) = pascal(function.name), function.arguments, body(function)
    comment = f"/// <summary>{html.escape(function.summary, False)}</summary>\n"
    head = [declared(it) for it in arguments]
    if arguments and arguments[-1]["role"] == "operands" and "default" not in arguments[-1]:
        head[-1] = f"params {head[-1]}"
    access = "public" if function.public else "internal"
    static = f"{access} static {kind} {name}({', '.join(head)})\n{{\n    " + "\n    ".join(lines)
    forwarded = ", ".join(["this", *map(name_of, arguments[1:])])
    method = f"{comment}public {kind} {name}({', '.join(head[1:])}) => Cv.{name}({forwarded});\n"
    native = f"[DllImport(Name)] internal static extern {native};\n"
    return native, f"{comment}{static}\n}}\n", method if function.is_method else ""


def main(library: str, folder: str) -> None:
    functions, enums = read(library)
    parts = ["// Generated from cv_describe().\n#nullable enable\n"]
    parts.append("using System.Runtime.InteropServices;\n\nnamespace CudaVec;\n")
    for enum in enums:
        constants = [f"{pascal(word_of(it['word']))} = {it['value']}" for it in enum["constants"]]
        parts.append(f"public enum {type_name(enum['name'])} {{ {', '.join(constants)} }}\n")
    classes = (
        "static partial class Native",
        "static unsafe partial class Cv",
        "partial class NDArray",
    )
    for head, texts in zip(classes, zip(*map(members, functions), strict=True), strict=True):
        parts.append(f"{head}\n{{\n{''.join(texts)}}}\n")
    Path(folder, "Generated.cs").write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
