import RuntimeSupport

@main
enum ReadAll {
    static func main() throws { print("\(try readAll(in: openStore())) objects are read") }
}
