"""Writes the generated part of the Java binding: generate_java.py LIBRARY FOLDER.

Java has no default arguments, so each function has an overload for each number of them.
"""

import html
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from described import LISTS, Entry, Function, camel, is_every_axis, pascal, read, type_name, word_of

PLAIN = {"bool": "boolean", "int32_t": "int", "int64_t": "long", "uint64_t": "long"}
PLAIN |= {"double": "double", "const char *": "String", "cv_array *": "NDArray", "void": "void"}
KEYWORDS = {"default", "final", "new", "switch", "throw", "transient"}
HEADER = "// Generated from cv_describe().\npackage cudavec;\n\n"


def element_type(c_type: str) -> str:
    return PLAIN.get(c_type.replace("const cv_array", "cv_array")) or type_name(c_type)


def native_type(c_type: str) -> str:
    return "long" if "*" in c_type else PLAIN.get(c_type, "int")


def type_of(parameter: Entry) -> str:
    return element_type(parameter["element"]) + "[]" * (parameter["role"] in (*LISTS, "results"))


def name_of(parameter: Entry) -> str:
    name = camel(parameter["name"])
    return f"{name}_" if name in KEYWORDS else name


def default_of(parameter: Entry) -> str:
    kind, default = type_of(parameter), parameter["default"]
    if kind.endswith("[]") and not is_every_axis(parameter):
        return f"new {kind} {{{', '.join(map(json.dumps, default or []))}}}"
    if kind == "Device":
        return "Device.DEFAULT"
    if kind == "DType" or (isinstance(default, str) and kind != "String"):
        return f"{kind}.{(default or 'auto').upper()}"
    return f"({kind}) null" if default is None else json.dumps(default)


def count(function: Function, length: Entry) -> str:
    lists = function.counted_by(length)
    counted = f"Call.same({', '.join(f'{name_of(it)}.length' for it in lists)})"
    return f"{name_of(lists[0])} == null ? -1L : {counted}" if is_every_axis(lists[0]) else counted


def passed(function: Function, parameter: Entry) -> str:
    role, name, kind = parameter["role"], name_of(parameter), element_type(parameter["element"])
    if role in ("result", "results"):
        return name
    if role in ("origin", "length"):
        return "0" if role == "origin" else count(function, parameter)
    if role in LISTS or kind in ("NDArray", "String"):
        value = f"call.{'list' if role in LISTS else 'in'}({name})"
        nullable = is_every_axis(parameter) if role in LISTS else "default" in parameter
        return f"{name} == null ? 0L : {value}" if nullable else value
    return name if parameter["element"] in PLAIN else f"{name}.number()"


def received(c_type: str, value: str) -> str:
    kind = element_type(c_type)
    forms = {"NDArray": "call.own({})", "String": "Call.text({})", "Device": "new Device({})"}
    return forms.get(kind, "{}" if c_type in PLAIN else f"{kind}.of({{}})").format(value)


def returned(function: Function) -> str:
    results = function.results
    if function.returns != "cv_status":
        return element_type(function.returns)
    if len(results) > 1:
        return f"Cv.{pascal(function.name)}Result"
    return type_of(results[0]) if results else "void"


def body(function: Function) -> list[str]:
    lines, values = [], []
    for it in function.results:
        name, many = name_of(it), it["role"] == "results"
        number = count(function, function.last_length) if many else "1"
        lines.append(f"long {name} = call.places({number});")
        one = received(it["element"], f"Call.{native_type(it['element'])}At({name})")
        values.append(f"call.own({name}, {number})" if many else one)
    arguments = [f'"cv_{function.name}"', *[passed(function, it) for it in function.parameters]]
    if function.returns != "cv_status":
        kind = native_type(function.returns)
        invoked = f"Native.call({kind}.class, {', '.join(arguments)})"
        return [
            f"{invoked};" if kind == "void" else f"return {received(function.returns, invoked)};"
        ]
    lines.append(f"Native.run({', '.join(arguments)});")
    if len(values) > 1:
        return [*lines, f"return new {returned(function)}({', '.join(values)});"]
    return [*lines, *[f"return {value};" for value in values]]


Overload = tuple[list[str], list[str]]  # its parameters, and what it passes on


def overloads(function: Function) -> Iterator[Overload]:
    """The last is the one that calls the library."""
    arguments = function.arguments
    kinds = [type_of(it) for it in arguments]
    if kinds == ["NDArray"] * 2 and "default" not in arguments[1]:
        first, second = map(name_of, arguments)
        for kind in ("long", "double"):
            yield [f"NDArray {first}", f"{kind} {second}"], [first, f"NDArray.scalar({second})"]
    one_list = sum(kind.endswith("[]") for kind in kinds) == 1
    for number in range(sum("default" not in it for it in arguments), len(arguments) + 1):
        given, rest = arguments[:number], [default_of(it) for it in arguments[number:]]
        head, names = [f"{type_of(it)} {name_of(it)}" for it in given], list(map(name_of, given))
        for place, it in enumerate(given[:-1]):
            if one_list and it["role"] == "axes":
                single, wrapped = [*head], [*names]
                single[place], wrapped[place] = "long axis", "new long[] {axis}"
                yield single, wrapped + rest
        if one_list and head:
            head[-1] = head[-1].replace("[] ", "... ")
        yield head, names + rest


def members(function: Function) -> tuple[str, str]:
    """Those of Operations, and those of Methods."""
    name, kind = camel(function.name), returned(function)
    comment = f"/** {html.escape(function.summary, False).replace('*/', '*&#47;')} */\n"
    access, give = "public " * function.public, "return " * (kind != "void")
    static, methods, forms = "", "", list(overloads(function))
    if len(function.results) > 1:
        parts = ", ".join(f"{type_of(it)} {name_of(it)}" for it in function.results)
        static += f"{access}record {pascal(function.name)}Result({parts}) {{}}\n"
    for head, values in forms:
        code = f"{give}{name}({', '.join(values)});"
        if head is forms[-1][0]:
            lines = body(function)
            framed = any("call." in line for line in lines)
            code = "try (Call call = new Call()) " * framed + "{ " + "\n    ".join(lines) + " }"
        static += f"{comment}{access}static {kind} {name}({', '.join(head)}) {{\n    {code}\n}}\n"
        if function.is_method:
            forwarded = ", ".join(["(NDArray) this", *values[1:]])
            code = f"{give}Cv.{name}({forwarded});"
            methods += f"{comment}public {kind} {name}({', '.join(head[1:])}) {{ {code} }}\n"
    return static, methods


def enum_source(enum: Entry) -> str:
    name = type_name(enum["name"])
    constants = [f"{word_of(it['word']).upper()}({it['value']})" for it in enum["constants"]]
    return f"""public enum {name} {{
    {", ".join(constants)};

    private final int number;

    {name}(int number) {{ this.number = number; }}

    int number() {{ return number; }}

    static {name} of(int number) {{
        for ({name} each : values()) if (each.number == number) return each;
        throw new IllegalArgumentException("no {name} has the number " + number);
    }}
}}
"""


def main(library: str, folder: str) -> None:
    functions, enums = read(library)
    static, methods = map("".join, zip(*map(members, functions), strict=True))
    sources = {type_name(enum["name"]): enum_source(enum) for enum in enums}
    sources["Operations"] = (
        f"public sealed class Operations permits Cv {{\nOperations() {{}}\n{static}}}\n"
    )
    sources["Methods"] = (
        f"public sealed class Methods permits NDArray {{\nMethods() {{}}\n{methods}}}\n"
    )
    for name, source in sources.items():
        Path(folder, f"{name}.java").write_text(HEADER + source, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
