import Foundation
import SchemaCLI
import SchemaPostgresCLI

exit(CommandLineTool.main(Array(CommandLine.arguments.dropFirst()), as: .postgres(PostgresCommands())))
