package cudavec;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls the library. An argument's class gives its C type, and an address is a long. */
final class Native {
    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup(locate(), Arena.global());
    private static final Map<String, MethodHandle> BOUND = new ConcurrentHashMap<>();
    private static final Map<Class<?>, MemoryLayout> LAYOUTS = Map.of(
        long.class, ValueLayout.JAVA_LONG, int.class, ValueLayout.JAVA_INT,
        double.class, ValueLayout.JAVA_DOUBLE, boolean.class, ValueLayout.JAVA_BOOLEAN);

    private Native() {}

    private static Path locate() {
        String chosen = System.getenv("CUDAVEC_LIBRARY");
        if (chosen != null && !chosen.isEmpty()) return Path.of(chosen);
        String system = System.getProperty("os.name").toLowerCase(java.util.Locale.ROOT);
        String processor = System.getProperty("os.arch").replace("amd64", "x64").replace("aarch", "arm");
        String platform = (system.startsWith("win") ? "win" : system) + "-" + processor;
        String name = System.mapLibraryName("cudavec");
        try (InputStream packed = Native.class.getResourceAsStream(
                 "/META-INF/runtimes/" + platform + "/native/" + name)) {
            if (packed == null) {
                throw new UnsatisfiedLinkError(
                    "the jar has no library for " + platform + "; set CUDAVEC_LIBRARY to one");
            }
            Path folder = Files.createTempDirectory("cudavec"), file = folder.resolve(name);
            folder.toFile().deleteOnExit();
            file.toFile().deleteOnExit();
            Files.copy(packed, file);
            return file;
        } catch (IOException error) {
            throw new UncheckedIOException("cannot unpack the library; set CUDAVEC_LIBRARY", error);
        }
    }

    private static MethodHandle bind(Class<?> returned, String name, Object[] arguments) {
        MemoryLayout[] layouts = Arrays.stream(arguments)
            .map(it -> LAYOUTS.get(MethodType.methodType(it.getClass()).unwrap().returnType()))
            .toArray(MemoryLayout[]::new);
        FunctionDescriptor signature = returned == void.class
            ? FunctionDescriptor.ofVoid(layouts)
            : FunctionDescriptor.of(LAYOUTS.get(returned), layouts);
        return Linker.nativeLinker()
            .downcallHandle(LIBRARY.find(name).orElseThrow(() -> new UnsatisfiedLinkError(name)), signature)
            .asSpreader(Object[].class, arguments.length)
            .asType(MethodType.methodType(Object.class, Object[].class));
    }

    @SuppressWarnings("unchecked")
    static <T> T call(Class<T> returned, String name, Object... arguments) {
        MethodHandle function = BOUND.computeIfAbsent(name, _ -> bind(returned, name, arguments));
        try {
            return (T) function.invokeExact(arguments);
        } catch (RuntimeException | Error error) {
            throw error;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** For a function that gives a status. Without memory it collects garbage and tries again. */
    static void run(String name, Object... arguments) {
        int status = call(int.class, name, arguments);
        if (status == Status.OUT_OF_MEMORY.number()) {
            Handle.collect();
            status = call(int.class, name, arguments);
        }
        check(status);
    }

    static void runOnce(String name, Object... arguments) {
        check(call(int.class, name, arguments));
    }

    private static void check(int status) {
        if (status != 0) throw new CudaVecException(Status.of(status), Cv.lastError());
    }
}
