import SchemaGeneration

#if canImport(Darwin)
import Darwin
#elseif canImport(Musl)
import Musl
#else
import Glibc
#endif

Interruption.watch()
let (status, errors): (Int32, String) = BuildStep.run(Array(CommandLine.arguments.dropFirst()))
// There is nowhere to report that an error could not be reported.
try? FileDescriptor(STDERR_FILENO).write(errors)
exit(status)
