// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

// This folder stands in for SwiftUI in Scripts/typecheck-as-apple.sh. It has only the declarations that the package,
// its example and its guide use, and nothing in it runs. Take a new one's signature and isolation from Apple's
// documentation: one that is looser here hides an error. Where that says ContentBuilder, the SDKs up to Xcode 26 have
// ViewBuilder or ToolbarContentBuilder.
//
// A function with an opaque result returns a value. Were it Never, the compiler would take later code for unreachable.

@_exported import Foundation

// Apple's Foundation has these, and that of Linux does not.

@MainActor
open class UndoManager: NSObject {
    open func beginUndoGrouping() { fatalError() }
    open func endUndoGrouping() { fatalError() }

    @preconcurrency
    public func registerUndo<TargetType: AnyObject>(
        withTarget target: TargetType, handler: @escaping @MainActor (TargetType) -> Void
    ) { fatalError() }
}

extension URL {
    public static var applicationSupportDirectory: URL { fatalError() }
}
