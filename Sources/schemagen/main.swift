import SchemaCLI

#if canImport(Darwin)
import Darwin
#elseif canImport(Glibc)
import Glibc
#else
import Musl
#endif

exit(CommandLineTool.main(Array(CommandLine.arguments.dropFirst())))
