import SchemaCompiler
import SchemaEmit
import Testing

@Suite struct ExplanationTests {
    private let music = """
        schema: Music
        entities:
          Artist:
            relationships:
              albums: { to: [Album], deleteRule: cascade }
              fans: { to: [Fan], deleteRule: noAction }
          Album:
            relationships:
              artist: Artist
              songs: { to: [Song], deleteRule: cascade }
              sales: { to: [Sale], deleteRule: deny }
          Song:
            relationships:
              album: Album?
              playlists: { to: [Playlist], inverse: songs }
          LiveSong:
            inherits: Song
            relationships: { tape: { to: Tape?, deleteRule: cascade } }
          Playlist: { relationships: { songs: { to: [Song], minCount: 2 } } }
          Fan: { relationships: { idol: Artist?, anthem: Song? } }
          Sale: { relationships: { album: Album } }
          Review: { relationships: { song: Song } }
          Tape:
        """

    @Test func followsCascadesAndNamesEveryObstacle() throws {
        #expect(
            DeletionExplanation(deleting: "Artist", in: try Compiler.schema(music)).text == """
                Deleting one Artist

                Deletes
                  every Album in Artist.albums
                    every Song in Album.songs
                      the Tape in LiveSong.tape, unless a surviving LiveSong holds it there too

                Unlinks
                  every Playlist in Song.playlists: Playlist.songs loses the Song
                  a deleted Song from Fan.anthem, in every Fan that holds it

                Is blocked by
                  any Sale in Album.sales (deny)
                  any Review whose required Review.song is a deleted Song

                Makes save() throw
                  while Fan.idol still points at a deleted Artist (Artist.fans is noAction)
                  if a surviving Playlist is left with fewer than 2 in Playlist.songs (minCount)

                """)
    }

    @Test func orphansGoAtTheSaveWithTheirOwnRules() throws {
        let schema = try Compiler.schema(
            """
            schema: Blog
            entities:
              Post:
                relationships:
                  tags: { to: [Tag], inverse: posts, deleteOrphans: true }
                  cover: { to: "Cover?", inverse: post, deleteOrphans: true }
                  pinned: { to: [Tag], inverse: none, deleteRule: deny }
              Tag:
                relationships:
                  posts: { to: [Post], minCount: 1 }
                  aliases: { to: [Alias], deleteRule: cascade }
              Alias: { relationships: { tag: Tag, links: { to: [Link], deleteRule: deny } } }
              Link: { relationships: { alias: Alias } }
              Cover: { relationships: { post: Post } }
            """)
        #expect(
            DeletionExplanation(deleting: "Post", in: schema).text == """
                Deleting one Post

                Deletes
                  every Tag in Post.tags, at the save, unless it has another owner by then
                    every Alias in Tag.aliases
                  the Cover in Post.cover, at the save, unless it has another owner by then

                Unlinks
                  every Tag in Post.tags: Tag.posts loses the Post
                  a deleted Tag from Post.pinned, in every Post that holds it

                Is blocked by
                  any Tag in Post.pinned (deny)

                Makes save() throw
                  if deleting an orphan is blocked by any Link in Alias.links (deny)

                """)
    }

    @Test func aRuleOnTheOtherSideDoesNotAct() throws {
        let text = DeletionExplanation(deleting: "Sale", in: try Compiler.schema(music)).text
        #expect(text.contains("Deletes\n  nothing") && text.contains("Is blocked by\n  nothing"))
        #expect(text.contains("the Album in Sale.album: Album.sales loses the Sale"))
    }

    @Test func aCycleIsToldOnceAndADenyInsideTheCascadeIsQualified() throws {
        let schema = try Compiler.schema(
            """
            schema: Tree
            entities:
              Node:
                relationships:
                  children: { to: [Node], inverse: parent, deleteRule: cascade }
                  parent: Node?
                  pins: { to: [Node], inverse: none, deleteRule: deny }
            """)
        let text = DeletionExplanation(deleting: "Node", in: schema).text
        #expect(text.contains("Deletes\n  every Node in Node.children, and from there on as above\n\n"))
        #expect(text.contains("any Node in Node.pins (deny), unless the same delete removes it"))
    }
}
