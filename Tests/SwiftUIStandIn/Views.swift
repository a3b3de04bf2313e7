// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

@MainActor @preconcurrency
public protocol View {
    associatedtype Body: View
    @ViewBuilder var body: Body { get }
}

extension Never: View {
    public var body: Never { fatalError() }
}

extension Optional: View where Wrapped: View {
    public var body: Never { fatalError() }
}

@resultBuilder
public struct ViewBuilder {
    public static func buildExpression<Content: View>(_ content: Content) -> Content { fatalError() }
    public static func buildBlock<Content: View>(_ content: Content) -> Content { fatalError() }
    public static func buildIf<Content: View>(_ content: Content?) -> Content? { fatalError() }

    public static func buildBlock<each Content: View>(_ content: repeat each Content) -> TupleView<
        (repeat each Content)
    > { fatalError() }
}

public struct TupleView<T>: View {
    public var body: Never { fatalError() }
}

public struct LocalizedStringKey: ExpressibleByStringLiteral {
    public init(stringLiteral value: String) { fatalError() }
}

public struct Text {
    public struct DateStyle: Sendable {
        public static var relative: DateStyle { fatalError() }
    }

    public init(_ content: some StringProtocol) { fatalError() }
    public init(_ date: Date, style: DateStyle) { fatalError() }
}

extension Text: View {
    public var body: Never { fatalError() }
}

public struct TextField<Label: View>: View {
    nonisolated public init(_ titleKey: LocalizedStringKey, text: Binding<String>) where Label == Text { fatalError() }

    public var body: some View { fatalError() }
}

public struct Button<Label: View>: View {
    @preconcurrency
    nonisolated public init(_ titleKey: LocalizedStringKey, action: @escaping @MainActor () -> Void)
    where Label == Text { fatalError() }

    public var body: some View { fatalError() }
}

public struct List<SelectionValue: Hashable, Content: View>: View {
    nonisolated public init(@ViewBuilder content: () -> Content) where SelectionValue == Never { fatalError() }

    public var body: some View { fatalError() }
}

public struct Form<Content: View>: View {
    nonisolated public init(@ViewBuilder content: () -> Content) { fatalError() }

    public var body: some View { fatalError() }
}

public protocol DynamicViewContent: View {}

extension DynamicViewContent {
    nonisolated public func onDelete(perform action: ((IndexSet) -> Void)?) -> some DynamicViewContent {
        self
    }
}

public struct ForEach<Data: RandomAccessCollection, ID: Hashable, Content> {}

extension ForEach where ID == Data.Element.ID, Content: View, Data.Element: Identifiable {
    public init(_ data: Data, @ViewBuilder content: @escaping (Data.Element) -> Content) { fatalError() }
}

extension ForEach: View, DynamicViewContent where Content: View {
    public var body: Never { fatalError() }
}

public struct NavigationPath {}

public struct NavigationStack<Data, Root: View>: View {
    nonisolated public init(@ViewBuilder root: () -> Root) where Data == NavigationPath { fatalError() }

    public var body: some View { fatalError() }
}

public struct NavigationLink<Label: View, Destination: View>: View {
    nonisolated public init(_ title: some StringProtocol, @ViewBuilder destination: () -> Destination)
    where Label == Text { fatalError() }

    public var body: some View { fatalError() }
}
