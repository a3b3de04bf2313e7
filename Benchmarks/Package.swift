// swift-tools-version: 6.1

import PackageDescription

let runtime: Target.Dependency = .product(name: "RuntimeSupport", package: "schemagen")
let plugin: Target.PluginUsage = .plugin(name: "SchemagenPlugin", package: "schemagen")

let package: Package = Package(
    name: "Benchmarks",
    platforms: [.macOS(.v14)],
    dependencies: [.package(name: "schemagen", path: "..")],
    targets: [
        .target(name: "Chat", dependencies: [runtime], plugins: [plugin]),
        .target(name: "Shop", dependencies: [runtime], plugins: [plugin]),
        .target(name: "EarlyShop", dependencies: [runtime], plugins: [plugin]),
        .target(name: "Notes", dependencies: [runtime], plugins: [plugin]),
        .target(name: "Sales", dependencies: [runtime], plugins: [plugin]),
        .executableTarget(
            name: "Benchmarks",
            dependencies: [
                "Chat", "Notes", "Sales", "Shop", "EarlyShop", runtime,
                .product(name: "UndoSupport", package: "schemagen"),
                .product(name: "PostgresSupport", package: "schemagen"),
            ]),
        .executableTarget(name: "AppWithModels", dependencies: ["Shop", runtime]),
        .executableTarget(name: "AppWithout"),
    ]
)
