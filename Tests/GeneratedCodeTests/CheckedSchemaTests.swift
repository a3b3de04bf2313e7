import Foundation
import SchemaCompiler
import SchemaEmit
import SchemaIR
import SchemaStore
import SchemaTestSupport
import SchemaWriting
import Testing

/// If `check` passes, the generated code compiles without warnings and its store opens.
///
/// `SCHEMAGEN_ROUNDS=20 swift test --filter CheckedSchemaTests` tries twenty times as many schemas, and every name
/// in more places.
@Suite(.serialized) struct CheckedSchemaTests {
    enum Setting: Int, CaseIterable {
        case plain, mainActor, internalImports, memberImports, swift5, all

        var flags: [String] {
            switch self {
            case .plain: []
            case .mainActor: ["-default-isolation", "MainActor"]
            case .internalImports: ["-enable-upcoming-feature", "InternalImportsByDefault"]
            case .memberImports: ["-enable-upcoming-feature", "MemberImportVisibility"]
            case .swift5: ["-swift-version", "5"]
            case .all:
                [Setting.mainActor, .internalImports, .memberImports].flatMap(\.flags)
                    + ["ExistentialAny", "NonisolatedNonsendingByDefault", "InferIsolatedConformances"].flatMap {
                        ["-enable-upcoming-feature", $0]
                    }
            }
        }
    }

    private static let rounds = ProcessInfo.processInfo.environment["SCHEMAGEN_ROUNDS"].flatMap { Int($0) } ?? 1
    private static let schemasPerModule = 6

    @Test(arguments: 0..<rounds, Setting.allCases)
    func randomSchemasCompileAndOpen(round: Int, setting: Setting) async throws {
        let first = (round * Setting.allCases.count + setting.rawValue) * Self.schemasPerModule
        var schemas: [Schema] = []
        for seed in first..<first + Self.schemasPerModule {
            let taken = schemas.flatMap {
                $0.entities.map(\.swiftName) + $0.enums.map(\.swiftName) + $0.structs.map(\.swiftName)
            }
            schemas.append(RandomSchema(seed: seed, name: "Seed\(seed)", avoiding: Set(taken)).schema)
        }
        try await expectStoresToOpen(schemas, setting: setting)
    }

    @Test(
        arguments: rounds > 1 ? [.int, .string, .bool] : [ScalarType.int], rounds > 1 ? [.plain, .all] : [Setting.all])
    func everyNameThatPassesCompilesAsAMember(type: ScalarType, setting: Setting) async throws {
        try await program([NameSweep.members(of: type)], main: [], setting: setting).typecheck()
    }

    @Test(arguments: rounds > 1 ? [.entity, .enumeration, .structure, .mixin] : [NameSweep.TypeKind.enumeration])
    func everyNameThatPassesCompilesAsAType(kind: NameSweep.TypeKind) async throws {
        try await program([NameSweep.types(kind)], main: [], setting: .all).typecheck()
    }

    @Test(arguments: rounds > 1 ? Setting.allCases : [.all])
    func rareCombinationsCompileAndOpen(setting: Setting) async throws {
        let schemas = try Repository.files(in: "Tests/GeneratedCodeTests/Fixtures", suffix: ".schema.yaml")
            .map { try Compiler.schema(Repository.read($0)) }
        try await expectStoresToOpen(schemas, setting: setting)
    }

    @Test func everyAwkwardDefaultIsSavedExactly() async throws {
        let values = ScalarType.allCases.flatMap { type in Awkward.values(of: type).map { (ValueType.scalar(type), $0) }
        }
        let attributes = values.enumerated().map {
            Attribute(Naming("a\($0)"), type: $1.0, defaultValue: .constant($1.1))
        }
        let schema = Schema(name: "Defaults", entities: [Entity(Naming("Row"), attributes: attributes)])
        let main = [
            "let context = ModelContext(try _open(DefaultsSchema.self, \"store\"))", "context.insert(Row())",
            "try context.save()",
        ]
        let program = try program([schema], main: main, setting: .plain)
        try await program.run()
        let connection = try Connection(path: program.folder.path("store"))
        for attribute in attributes {
            #expect(
                try connection.value("SELECT \(name: attribute.name) FROM Row") == attribute.storedDefault,
                "\(attribute)")
        }
    }

    private func expectStoresToOpen(_ schemas: [Schema], setting: Setting) async throws {
        // The second opening finds a current store, by the fingerprint that the runtime works out.
        let openings = schemas.map {
            """
            for _ in 0..<2 { _ = try _open(\($0.name)Schema.self, "\($0.name)") }
            Swift.precondition(_fingerprint(\($0.name)Schema.self) == "\($0.fingerprint)")
            """
        }
        let program = try program(schemas, main: openings, setting: setting)
        try await program.run()
        for schema in schemas { #expect(FileManager.default.fileExists(atPath: program.folder.path(schema.name))) }
    }

    /// The schemas go through YAML and the checker, as a user's do.
    private func program(_ schemas: [Schema], main: [String], setting: Setting) throws -> ScratchProgram {
        let compilation = Compiler.compile(schemas.map { SourceFile(path: $0.name, text: $0.yaml()) })
        if compilation.hasErrors { throw CompilationFailure(compilation.diagnostics.filter(\.isError)) }
        let support = """
            import Foundation
            @testable import RuntimeSupport

            public nonisolated struct \(RandomSchema.externalType): Swift.Codable, Swift.Hashable, Swift.Sendable {}

            func _fingerprint(_ schema: (some RuntimeSupport.PersistentSchema).Type) -> Swift.String {
                schema._definition.fingerprint
            }

            func _open(_ schema: (some RuntimeSupport.PersistentSchema).Type, _ path: Swift.String) throws -> RuntimeSupport.ModelContainer {
                try RuntimeSupport.ModelContainer(for: schema, at: Foundation.URL(filePath: path))
            }
            """
        let files = [
            "Models.swift": swiftSource(for: compilation.histories), "Support.swift": support,
            "main.swift": (["import RuntimeSupport"] + main).joined(separator: "\n"),
        ]
        return try ScratchProgram(files, flags: setting.flags)
    }
}
