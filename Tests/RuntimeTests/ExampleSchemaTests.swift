import RuntimeSupport
import Testing

@testable import LibraryModels

extension Department {
    var headcount: Int { employees.count }
}

@Suite struct BlogTests {
    let store: TestStore

    init() throws {
        store = try TestStore(BlogSchema.self)
        let author = Author(name: "Ann")
        for title in ["One", "Two"] { author.posts.append(Post(title: title, body: "")) }
        author.posts[0].tags.append(Tag(name: "swift"))
        try store.seed(author)
    }

    @Test func deletingAnAuthorDeletesThePosts() throws {
        let context = try store.open()
        #expect(try context.count(Post.all) == 2)
        try context.delete(context.one(Author.all))
        try store.checkTwice(context) { context throws in
            #expect(try context.count(Post.all) == 0)
            #expect(try context.one(Tag.all).posts.isEmpty)
        }
    }

    @Test func aTagInUseCannotBeDeleted() throws {
        let context = try store.open()
        try store.checkTwice(context) { context throws in
            let tag = try context.one(Tag.all)
            let error = #expect(throws: PersistenceError.self) { try context.delete(tag) }
            #expect(error?.kind == .deleteDenied && error?.description.contains("Tag.posts") == true)
            #expect(!tag.isDeleted && !context.hasChanges)
            #expect(tag.posts.map(\.title) == ["One"])
        }
    }

    @Test func aSecondTagWithTheSameNameFailsTheSave() throws {
        let context = try store.open()
        let twin = Tag(name: "swift")
        context.insert(twin)
        context.insert(Author(name: "Bo"))
        expectFailure(.uniqueViolation, at: "Tag.name", rule: "unique") { try context.save() }
        #expect(try store.open().count(Author.all) == 1)
        #expect(twin.persistentID == nil)
        twin.name = "sqlite"
        try store.checkTwice(context) { context throws in
            #expect(try context.count(Tag.all) == 2 && context.count(Author.all) == 2)
        }
    }
}

@Suite struct LibraryTests {
    typealias Author = LibraryModels.Author
    typealias Tag = LibraryModels.Tag

    @Test func linksShowOnBothSidesAndOutliveADeletedBook() throws {
        let store = try TestStore(LibrarySchema.self)
        let context = try store.open()
        let (first, second) = (Author(name: "First"), Author(name: "Second"))
        let book = Book(title: "Lathe", publishedYear: 1971, author: first)
        let tag = Tag(name: "dreams")
        book.tags.append(tag)
        #expect(Array(tag.books) == [book] && tag.color == "blue" && first.biography == "")
        context.insert(tag)
        context.insert(second)
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Tag.all).books.map { $0.author?.name } == ["First"])
        }

        second.books.append(book)
        #expect(book.author === second)
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Author.order(by: \.name)).map(\.bookCount) == [0, 1])
        }

        try context.delete(book)
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Author.all).map(\.bookCount) == [0, 0])
            #expect(try context.one(Tag.all).books.isEmpty)
        }
    }
}

@Suite struct MusicTests {
    @Test func tracksKeepTheirExactOrder() throws {
        let store = try TestStore(MusicSchema.self)
        let context = try store.open()
        let playlist = Playlist(name: "Mix")
        context.insert(playlist)
        playlist.tracks.append(contentsOf: ["a", "b", "c"].map { Track(title: $0, duration: 1) })
        func expect(_ order: String) throws {
            try store.checkTwice(context) { context throws in
                #expect(try context.one(Playlist.all).tracks.map(\.title).joined() == order)
            }
        }
        try expect("abc")
        playlist.tracks.insert(Track(title: "d", duration: 2), at: 1)
        try expect("adbc")
        playlist.tracks.insert(playlist.tracks.remove(at: 0), at: 2)
        try expect("dbac")
        playlist.tracks.move(fromOffsets: [0, 2], toOffset: 4)
        try expect("bcda")
        playlist.tracks.swapAt(0, 3)
        try expect("acdb")
        playlist.tracks.reverse()
        try expect("bdca")
        playlist.tracks.sort { $0.title < $1.title }
        try expect("abcd")
        playlist.tracks.replaceAll(with: [playlist.tracks[2], playlist.tracks[0]])
        try expect("ca")
    }

    @Test func oneMoveWritesOneRowAndGapsAreRenewed() throws {
        let store = try TestStore(MusicSchema.self)
        let context = try store.open()
        let playlist = Playlist(name: "Mix")
        var titles = (0..<200).map(String.init)
        playlist.tracks.append(contentsOf: titles.map { Track(title: $0, duration: 1) })
        context.insert(playlist)
        try context.save()
        var changedRows: [Int] = []
        // Each move halves the same gap.
        for _ in 0..<50 {
            let before = try store.rows("SELECT _playlist_position FROM Track ORDER BY _id")
            playlist.tracks.move(from: 199, to: 1)
            titles.insert(titles.removeLast(), at: 1)
            try context.save()
            changedRows.append(
                try zip(before, store.rows("SELECT _playlist_position FROM Track ORDER BY _id")).count(where: !=))
        }
        #expect(changedRows.prefix(19).allSatisfy { $0 == 1 })
        #expect(changedRows.reduce(0, +) < 150)
        #expect(try store.open().one(Playlist.all).tracks.map(\.title) == titles)
    }

    @Test func rowsInsertedByHandComeLastAndStayThere() throws {
        let store = try TestStore(MusicSchema.self)
        let playlist = Playlist(name: "Mix")
        playlist.tracks.append(Track(title: "a", duration: 1))
        try store.seed(playlist)
        try store.tamper("INSERT INTO Track (title, duration, playlist) SELECT 'b', 1, _id FROM Playlist")
        let context = try store.open()
        try context.one(Playlist.all).tracks.append(Track(title: "c", duration: 1))
        try store.checkTwice(context) { context throws in
            #expect(try context.one(Playlist.all).tracks.map(\.title) == ["a", "b", "c"])
        }
    }
}

@Suite struct SocialTests {
    @Test func followingHasADirectionAndADeleteUnlinksBoth() throws {
        let store = try TestStore(SocialSchema.self)
        let context = try store.open()
        let people = ["a", "b", "c"].map { UserProfile(username: $0, displayName: $0) }
        context.insert(people[0])
        people[0].following.append(people[1])
        people[1].following.append(people[2])
        func expect(_ expected: [String]) throws {
            try store.checkTwice(context) { context throws in
                let lines = try context.fetch(UserProfile.all).map {
                    "\($0.followers.map(\.username).joined())>\($0.username)>\($0.following.map(\.username).joined())"
                }
                #expect(lines == expected)
            }
        }
        try expect([">a>b", "a>b>c", "b>c>"])
        try context.delete(people[1])
        try expect([">a>", ">c>"])
    }
}

@Suite struct CompanyTests {
    let store: TestStore

    init() throws {
        store = try TestStore(CompanySchema.self)
        let department = Department(name: "Sales")
        _ = Employee(name: "Ann", department: department, badge: Badge(code: "7"))
        _ = Employee(name: "Bo", department: department)
        try store.seed(department)
    }

    @Test func fetchingDepartmentsReadsNoEmployee() throws {
        let context = try store.open()
        var departments: [Department] = []
        let fetch = try store.sql { departments = try context.fetch(Department.all) }
        #expect(fetch.count == 1 && !fetch[0].contains("Employee"))
        let count = store.sql { #expect(departments.map(\.headcount) == [2]) }
        #expect(count.count == 1 && !count[0].contains("name"))
    }

    @Test func aBadgeHasOneHolder() throws {
        let context = try store.open()
        try context.one(Employee.where { $0.name == "Bo" }).badge = context.one(Badge.all)
        try store.checkTwice(context) { context throws in
            #expect(try context.fetch(Employee.all).map { $0.badge?.code } == [nil, "7"])
            #expect(try context.one(Badge.all).holder?.name == "Bo")
        }
    }
}

@Suite struct TravelTests {
    @Test func anEarlyStoreGainsSightsThatCascade() throws {
        let early = try TestStore(LibraryModels.TravelSchema.self)
        try early.seed(LibraryModels.Destination(name: "Rome"), LibraryModels.Destination(name: "Oslo"))
        let stale = try early.open()
        expectFailure(.migrationRequired) { try ModelContainer(for: TravelSchema.self, at: early.url, migrate: .never) }
        var steps: [MigrationProgress] = []
        func open() throws -> ModelContext {
            ModelContext(try ModelContainer(for: TravelSchema.self, at: early.url, progress: { steps.append($0) }))
        }

        var context = try open()
        #expect(!steps.isEmpty)
        #expect(try context.fetch(Destination.all).map(\.name) == ["Rome", "Oslo"])
        for place in try context.fetch(Destination.all) { place.sights.append(Sight(name: "\(place.name) square")) }
        try context.save()
        context = try open()
        try context.delete(context.one(Destination.all))
        try context.save()
        #expect(try open().fetch(Sight.all).map(\.name) == ["Oslo square"])

        expectFailure(.storeWasMigrated) { try stale.fetch(LibraryModels.Destination.all) }
        stale.insert(LibraryModels.Destination(name: "Bern"))
        expectFailure(.storeWasMigrated) { try stale.save() }
        expectFailure(.migrationRefused) { try early.container() }
        #expect(try open().count(Sight.all) == 1)
    }

    @Test func withNullifyTheSightsStay() throws {
        let store = try TestStore(TourSchema.self)
        let town = Town(name: "Rome")
        town.landmarks.append(Landmark(name: "Forum"))
        try store.seed(town)
        let context = try store.open()
        try context.delete(context.one(Town.all))
        try store.checkTwice(context) { context throws in
            #expect(try context.count(Town.all) == 0 && context.count(Landmark.all) == 1)
        }
    }
}
