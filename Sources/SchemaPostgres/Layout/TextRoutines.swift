// The server's form of `String.folded(_:)`.
//
// A server's own tables of Unicode change with its release and its locale, and a stored key must not. So the functions carry
// our table. The server's `normalize` does the plain work, but for the scalars on which its releases differ from that table.
//
// A function in PL/pgSQL calls none of the others, since it would find them by name, and a namespace may be renamed.
extension Namespace {
    /// SQL that gives the key of some text.
    package func key(of text: ServerSQL, foldedBy folding: TextFolding) -> ServerSQL {
        let flags: ServerSQL = "\(folding.ignoresCase ? "true" : "false"), \(folding.ignoresAccents ? "true" : "false")"
        let key: ServerSQL = "\(self["_schemagen_fold"])(\(text), \(flags))"
        return "(\(folding.readsNumbers ? "\(self["_schemagen_numbers"])(\(key))" : key) COLLATE \"C\")"
    }

    var textRoutines: [ServerSQL] {
        let traits: ServerSQL = "RETURNS text IMMUTABLE PARALLEL SAFE"
        let arguments: ServerSQL = "(t text, ignores_case boolean, ignores_accents boolean)"
        return [
            "CREATE FUNCTION \(self["_schemagen_fold_unicode"])\(arguments) \(traits) STRICT LANGUAGE plpgsql AS \(text: Namespace.folding.text)",
            """
            CREATE FUNCTION \(self["_schemagen_fold"])\(arguments) \(traits) RETURN CASE \
            WHEN octet_length(t) <> char_length(t) THEN \(self["_schemagen_fold_unicode"])(t COLLATE "C", ignores_case, ignores_accents) \
            WHEN ignores_case THEN lower(t COLLATE "C") ELSE t END
            """,
            """
            CREATE FUNCTION \(self["_schemagen_numbers"])(t text) \(traits) STRICT RETURN (\
            SELECT coalesce(string_agg(coalesce(piece[2], repeat('9', length(digits) / 9) || length(digits) % 9 || digits), '' ORDER BY place), '') \
            FROM regexp_matches(t COLLATE "C", '([0-9]+)|([^0-9]+)', 'g') WITH ORDINALITY AS r(piece, place), ltrim(piece[1], '0') AS digits)
            """,
        ]
    }

    private static let folding: ServerSQL = {
        let listing: UnicodeListing = UnicodeListing()
        func object(_ pairs: [(scalar: String, value: String)]) -> ServerSQL {
            "\(text: JSON.object(pairs.map { JSON.Member($0.scalar, .string($0.value)) }).text)::jsonb"
        }
        let (classes, known): (ServerSQL, ServerSQL) = (
            object(listing.classes), "\(text: listing.supplementaryComposites)"
        )
        let combiningClass: ServerSQL = "coalesce((\(classes) ->> c)::int, 0)"
        // Where Unicode adds marks and composites. PostgreSQL also joins U+11A7 to a syllable, which Unicode does not.
        let doubtful: ServerSQL = "'[\u{897}\u{11A7}\u{1ACF}-\u{1AFF}\u{10000}-\u{1EFFF}]'"
        return """
            DECLARE
              is_plain boolean := t !~ \(doubtful);
              parts text[] := '{}'; part text; joined text; letter int; total int := 0; own_class int; last_class int;
            BEGIN
              IF is_plain AND NOT ignores_case AND NOT ignores_accents THEN RETURN normalize(t, NFC); END IF;
              FOR pass IN 0..2 LOOP
                CONTINUE WHEN (pass = 1 AND NOT ignores_accents) OR (pass = 2 AND NOT ignores_case);
                IF pass > 0 THEN
                  t := array_to_string(ARRAY(
                    SELECT coalesce(CASE pass WHEN 1 THEN \(object(listing.accents)) ELSE \(object(listing.cases)) END ->> c, c)
                    FROM string_to_table(t, NULL) AS c), '');
                END IF;
                IF is_plain THEN
                  t := normalize(t, NFD);
                  CONTINUE;
                END IF;
                t := array_to_string(ARRAY(
                  SELECT CASE WHEN c ~ \(doubtful) AND strpos(\(known), c) = 0 THEN c ELSE normalize(c, NFD) END
                  FROM string_to_table(t, NULL) AS c), '');
                t := array_to_string(ARRAY(
                  SELECT c FROM (SELECT c, place, \(combiningClass) AS class FROM string_to_table(t, NULL) WITH ORDINALITY AS s(c, place)) AS s
                  ORDER BY count(*) FILTER (WHERE class = 0) OVER (ORDER BY place), class, place), '');
              END LOOP;
              IF is_plain THEN RETURN normalize(t, NFC); END IF;
              FOR part, own_class IN SELECT c, \(combiningClass) FROM string_to_table(t, NULL) AS c LOOP
                IF letter IS NOT NULL AND (letter = total OR last_class < own_class) AND part <> '\u{11A7}' THEN
                  joined := normalize(parts[letter] || part, NFC);
                  IF length(joined) = 1 AND (joined !~ \(doubtful) OR strpos(\(known), joined) > 0) THEN
                    parts[letter] := joined;
                    CONTINUE;
                  END IF;
                END IF;
                total := total + 1;
                parts[total] := part;
                last_class := own_class;
                IF own_class = 0 THEN letter := total; END IF;
              END LOOP;
              RETURN array_to_string(parts, '');
            END
            """
    }()
}
