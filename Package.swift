// swift-tools-version: 6.2

import PackageDescription

/// For the modules that an app links. Together these take a sixth off their size, and cost a few percent of their speed.
let small: [SwiftSetting] = [
    .unsafeFlags(["-Osize", "-Xfrontend", "-function-sections"], .when(configuration: .release))
]

let package: Package = Package(
    name: "schemagen",
    platforms: [.macOS(.v14), .iOS(.v17), .macCatalyst(.v17), .tvOS(.v17), .watchOS(.v10), .visionOS(.v1)],
    products: [
        .executable(name: "schemagen", targets: ["schemagen"]),
        .executable(name: "schemagen-postgres", targets: ["schemagen-postgres"]),
        // The build plugin's tool. Xcode finds a plugin's tool only if its product and its target have the same name.
        .executable(name: "SchemagenGenerator", targets: ["SchemagenGenerator"]),
        .library(name: "RuntimeSupport", targets: ["RuntimeSupport"]),
        .library(name: "UndoSupport", targets: ["UndoSupport"]),
        .library(name: "SwiftUISupport", targets: ["SwiftUISupport"]),
        .library(name: "CoreDataImport", targets: ["CoreDataImport"]),
        .library(name: "PostgresSupport", targets: ["PostgresSupport"]),
        .plugin(name: "SchemagenPlugin", targets: ["SchemagenPlugin"]),
        .plugin(name: "SchemagenCommand", targets: ["SchemagenCommand"]),
        .plugin(name: "SchemagenWritingCommand", targets: ["SchemagenWritingCommand"]),
    ],
    targets: [
        // The prefix keeps these from clashing with the C targets of Yams, GRDB and Vapor in an app's build.
        .systemLibrary(
            name: "SchemagenCYaml", pkgConfig: "yaml-0.1", providers: [.apt(["libyaml-dev"]), .brew(["libyaml"])]),
        .systemLibrary(name: "SchemagenCSQLite", providers: [.apt(["libsqlite3-dev"])]),
        .systemLibrary(name: "SchemagenCZlib", providers: [.apt(["zlib1g-dev"])]),
        .systemLibrary(name: "SchemagenCPostgres", providers: [.apt(["libpq-dev"]), .brew(["libpq"])]),

        .target(name: "SchemaIR", swiftSettings: small),
        .target(name: "SchemaCompiler", dependencies: ["SchemaIR", "SchemagenCYaml"]),
        .target(name: "SchemaEmit", dependencies: ["SchemaIR"]),
        .target(name: "SchemaSQL", dependencies: ["SchemaIR", "SchemagenCSQLite"], swiftSettings: small),
        .target(
            name: "SchemaStore", dependencies: ["SchemaIR", "SchemaSQL", "SchemagenCSQLite"], swiftSettings: small),
        // A target of its own, because the code that SwiftPM adds for a resource would bring all of Foundation to Linux.
        .target(name: "SchemagenPrivacy", resources: [.copy("PrivacyInfo.xcprivacy")]),
        .target(
            name: "RuntimeSupport",
            dependencies: [
                "SchemaIR", "SchemaStore",
                .target(
                    name: "SchemagenPrivacy",
                    condition: .when(platforms: [.macOS, .iOS, .macCatalyst, .tvOS, .watchOS, .visionOS])),
            ], swiftSettings: small),
        .target(name: "UndoSupport", dependencies: ["RuntimeSupport"]),
        .target(name: "SwiftUISupport", dependencies: ["RuntimeSupport", "UndoSupport"]),
        .target(
            name: "SchemaCoreData", dependencies: ["SchemaIR", "SchemaStore", "SchemagenCZlib"], swiftSettings: small),
        .target(
            name: "CoreDataImport", dependencies: ["RuntimeSupport", "SchemaCoreData", "SchemaIR", "SchemaStore"],
            swiftSettings: small),
        .target(name: "SchemaPostgres", dependencies: ["SchemaIR", "SchemaStore", "SchemagenCPostgres"]),
        .target(name: "PostgresSupport", dependencies: ["RuntimeSupport", "SchemaPostgres"]),
        // SwiftPM compiles a plugin's tool apart from the app, so a first build pays twice for a module that both have.
        .target(name: "SchemaGate", dependencies: ["SchemaIR", "SchemaCompiler", "SchemaSQL"]),
        .target(name: "SchemaGeneration", dependencies: ["SchemaIR", "SchemaCompiler", "SchemaEmit", "SchemaGate"]),
        .executableTarget(name: "SchemagenGenerator", dependencies: ["SchemaGeneration"]),
        .plugin(name: "SchemagenPlugin", capability: .buildTool(), dependencies: ["SchemagenGenerator"]),

        // An app's build compiles none of these.
        .target(name: "SchemaDiagram", dependencies: ["SchemaIR"]),
        .target(name: "SchemaWriting", dependencies: ["SchemaIR", "SchemaCompiler"]),
        .target(
            name: "SchemaImport",
            dependencies: ["SchemaIR", "SchemaCompiler", "SchemaStore", "SchemaWriting", "SchemaCoreData"]),
        .target(
            name: "SchemaTools",
            dependencies: ["SchemaIR", "SchemaCompiler", "SchemaStore", "SchemaGate", "SchemaWriting"]),
        .target(
            name: "SchemaLanguageServer", dependencies: ["SchemaIR", "SchemaCompiler", "SchemaEmit", "SchemaGate"]),
        .target(
            name: "SchemaCLI",
            dependencies: [
                "SchemaIR", "SchemaCompiler", "SchemaEmit", "SchemaStore", "SchemaGate", "SchemaGeneration",
                "SchemaDiagram", "SchemaWriting", "SchemaTools", "SchemaImport", "SchemaCoreData",
                "SchemaLanguageServer",
            ]),
        .executableTarget(name: "schemagen", dependencies: ["SchemaCLI"]),
        // Apart from SchemaCLI, so that `schemagen` needs no libpq.
        .target(
            name: "SchemaPostgresCLI",
            dependencies: [
                "SchemaCLI", "SchemaCompiler", "SchemaGate", "SchemaGeneration", "SchemaImport", "SchemaPostgres",
                "SchemaTools",
            ]),
        .executableTarget(name: "schemagen-postgres", dependencies: ["SchemaCLI", "SchemaPostgresCLI"]),
        // Two, because SwiftPM asks for a declared permission on every run, and `check` in CI should need none.
        .plugin(
            name: "SchemagenCommand",
            capability: .command(intent: .custom(verb: "schemagen", description: "Run a command of schemagen")),
            dependencies: ["schemagen"]),
        .plugin(
            name: "SchemagenWritingCommand",
            capability: .command(
                intent: .custom(verb: "schemagen-write", description: "Run a command of schemagen that writes files"),
                permissions: [.writeToPackageDirectory(reason: "Write schemas, migrations and records of releases")]),
            dependencies: ["schemagen"]),

        .target(
            name: "SchemaTestSupport", dependencies: ["SchemaIR", "SchemaCompiler", "SchemaWriting"],
            path: "Tests/SchemaTestSupport"),
        .target(
            name: "PostgresTestSupport", dependencies: ["SchemaPostgres", "SchemaTestSupport"],
            path: "Tests/PostgresTestSupport"),
        .testTarget(name: "SchemaIRTests", dependencies: ["SchemaSQL", "SchemaTestSupport"]),
        .testTarget(name: "SchemaCompilerTests", dependencies: ["SchemaTestSupport"], exclude: ["Fixtures"]),
        .testTarget(name: "SchemaEmitTests", dependencies: ["SchemaEmit", "SchemaDiagram", "SchemaTestSupport"]),
        .testTarget(
            name: "MigrationTests",
            dependencies: ["SchemaCLI", "SchemaEmit", "SchemaTools", "SchemaTestSupport", "PostgresTestSupport"]),
        .testTarget(name: "TeamTests", dependencies: ["SchemaCLI", "SchemaTools", "SchemaTestSupport"]),
        // The first release of the app in docs/guides/five-releases.md. The last is part of ReleaseTests.
        .target(
            name: "FirstContactsRelease", dependencies: ["RuntimeSupport"], path: "Tests/FirstContactsRelease",
            plugins: ["SchemagenPlugin"]),
        // A schema, a migration and stores as version 1.0 wrote them, which every later version must read and open.
        .target(
            name: "Version1Models", dependencies: ["RuntimeSupport"], path: "Tests/Fixtures/Version1",
            exclude: ["archive.store", "short-rows.store"], plugins: ["SchemagenPlugin"]),
        // The same for store format 2.
        .target(
            name: "Version2Models", dependencies: ["RuntimeSupport"], path: "Tests/Fixtures/Version2",
            exclude: ["planner.store"], plugins: ["SchemagenPlugin"]),
        // Two releases of one schema, of which the older may use the newer one's stores.
        .target(
            name: "OldRollingRelease", dependencies: ["RuntimeSupport"], path: "Tests/OldRollingRelease",
            plugins: ["SchemagenPlugin"]),
        .target(
            name: "NewRollingRelease", dependencies: ["RuntimeSupport"], path: "Tests/NewRollingRelease",
            plugins: ["SchemagenPlugin"]),
        .testTarget(
            name: "ReleaseTests",
            dependencies: [
                "FirstContactsRelease", "Version1Models", "Version2Models", "OldRollingRelease", "NewRollingRelease",
                "UndoSupport", "SchemaPostgresCLI", "SchemaTestSupport", "PostgresSupport", "PostgresTestSupport",
            ],
            plugins: ["SchemagenPlugin"]),
        .testTarget(name: "LanguageServerTests", dependencies: ["SchemaCLI", "SchemaTestSupport"]),
        .testTarget(name: "SchemaCLITests", dependencies: ["SchemaCLI", "SchemaTestSupport"]),
        .testTarget(
            name: "PostgresCLITests", dependencies: ["SchemaPostgresCLI", "SchemaTestSupport", "PostgresTestSupport"]),
        // What `import` writes for Tests/ImportTests/Fixtures/Atlas, and a schema that has had a migration since its import.
        .target(
            name: "ImportedModels", dependencies: ["RuntimeSupport"], path: "Tests/ImportedModels",
            plugins: ["SchemagenPlugin"]),
        .testTarget(
            name: "ImportTests",
            dependencies: ["SchemaCLI", "SchemaTools", "SchemaTestSupport", "CoreDataImport", "ImportedModels"],
            exclude: ["Fixtures"]),
        .testTarget(
            name: "GeneratedCodeTests",
            dependencies: ["UndoSupport", "CoreDataImport", "PostgresSupport", "SchemaEmit", "SchemaTestSupport"],
            exclude: ["Fixtures"]),
        .target(
            name: "LabModels", dependencies: ["RuntimeSupport"], path: "Tests/LabModels", plugins: ["SchemagenPlugin"]),
        .target(
            name: "LibraryModels", dependencies: ["RuntimeSupport"], path: "Tests/LibraryModels",
            plugins: ["SchemagenPlugin"]),
        // The tests of the runtime and of importing start this as another process, and kill it.
        .executableTarget(
            name: "StoreWorker", dependencies: ["LabModels", "ImportedModels", "CoreDataImport", "PostgresSupport"],
            path: "Tests/StoreWorker"),
        .testTarget(
            name: "RuntimeTests",
            dependencies: [
                "LabModels", "LibraryModels", "SchemaTestSupport", "SwiftUISupport", "PostgresSupport",
                "PostgresTestSupport",
            ],
            plugins: ["SchemagenPlugin"]),
    ],
    swiftLanguageModes: [.v6]
)
