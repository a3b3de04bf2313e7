#if canImport(SwiftUI)
import SwiftUI
import UndoSupport

private struct ModelContextKey: EnvironmentKey {
    static var defaultValue: ModelContext? { nil }
}

extension EnvironmentValues {
    /// The context that views edit and fetch from.
    ///
    /// Without a container above the view, each use of it fails with `wrongContext`.
    public var modelContext: ModelContext {
        get { self[ModelContextKey.self] ?? .withoutContainer() }
        set { self[ModelContextKey.self] = newValue }
    }
}

extension Scene {
    /// Gives the scene's views the container's main context, and saves that when the scene leaves the foreground.
    ///
    /// ```swift
    /// WindowGroup { BookList() }.modelContainer(container)
    /// ```
    ///
    /// While the context has undo on, it is connected to the undo manager of each window that shows a `Fetch`.
    @MainActor
    public func modelContainer(_ container: ModelContainer) -> some Scene {
        ContainerScene(content: self, container: container)
    }
}

extension View {
    /// Gives the view the container's main context, and saves that when the view's scene leaves the foreground.
    ///
    /// While the context has undo on, it is connected to the window's undo manager.
    @MainActor
    public func modelContainer(_ container: ModelContainer) -> some View {
        modifier(ContainerModifier(container: container))
    }

    /// Gives the view another context, such as a form's own.
    @MainActor
    public func modelContext(_ context: ModelContext) -> some View { environment(\.modelContext, context) }
}

@MainActor
private struct ContainerScene<Content: Scene>: Scene {
    let content: Content
    let container: ModelContainer
    @Environment(\.scenePhase) private var phase: ScenePhase

    init(content: Content, container: ModelContainer) { (self.content, self.container) = (content, container) }

    var body: some Scene {
        content.environment(\.modelContext, container.mainContext)
            .onChange(of: phase) { _, new in container.save(entering: new) }
    }
}

@MainActor
private struct ContainerModifier: ViewModifier {
    let container: ModelContainer
    @Environment(\.scenePhase) private var phase: ScenePhase
    @Environment(\.undoManager) private var undoManager: UndoManager?

    init(container: ModelContainer) { self.container = container }

    func body(content: Content) -> some View {
        UndoBridge.connect(container.mainContext, to: undoManager)
        return content.environment(\.modelContext, container.mainContext)
            .onChange(of: phase) { _, new in container.save(entering: new) }
    }
}

extension ModelContainer {
    @MainActor
    fileprivate func save(entering phase: ScenePhase) {
        // The system allows a few seconds before it suspends an app, and ends one that takes longer.
        if phase != .active { finishAutosave(within: phase == .background ? .seconds(2) : .zero) }
    }
}
#endif
