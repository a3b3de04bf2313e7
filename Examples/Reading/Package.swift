// swift-tools-version: 6.1

import PackageDescription

let package: Package = Package(
    name: "Reading",
    platforms: [.macOS(.v14)],
    dependencies: [.package(name: "schemagen", path: "../..")],
    targets: [
        .executableTarget(
            name: "reading",
            dependencies: [.product(name: "RuntimeSupport", package: "schemagen")],
            plugins: [.plugin(name: "SchemagenPlugin", package: "schemagen")])
    ]
)
