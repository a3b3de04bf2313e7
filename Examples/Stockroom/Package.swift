// swift-tools-version: 6.1

import PackageDescription

let package: Package = Package(
    name: "Stockroom",
    platforms: [.macOS(.v14)],
    dependencies: [.package(name: "schemagen", path: "../..")],
    targets: [
        .executableTarget(
            name: "stockroom",
            dependencies: [.product(name: "PostgresSupport", package: "schemagen")],
            plugins: [.plugin(name: "SchemagenPlugin", package: "schemagen")])
    ]
)
