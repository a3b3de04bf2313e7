// The functions by which a server computes as Swift does, and fails a save from inside its flight.
extension Namespace {
    /// A call that fails the statement. `ServerError.refusal` then has the number.
    package func refusal(_ number: ServerSQL = "0") -> ServerSQL { "\(self["_schemagen_refuse"])(\(number))" }

    /// The same number, unless it is NaN, which fails the statement.
    package func refusingNaN(_ number: ServerSQL) -> ServerSQL { "\(self["_schemagen_double"])(\(number))" }

    /// The number itself if a Decimal holds it, and otherwise its first 38 digits. One out of range fails the statement.
    package func roundedForDecimal(_ number: ServerSQL) -> ServerSQL { "\(self["_schemagen_decimal"])(\(number))" }

    /// A Decimal divided by a count, to the digit at which Foundation stops.
    package func quotient(of sum: ServerSQL, by count: ServerSQL) -> ServerSQL {
        "\(self["_schemagen_quotient"])(\(sum), \(count))"
    }

    var numberRoutines: [ServerSQL] {
        let traits: ServerSQL = "IMMUTABLE STRICT PARALLEL SAFE LANGUAGE plpgsql"
        // A Decimal is an integer below 2^128, times a power of ten.
        let limit: ServerSQL = "340282366920938463463374607431768211456"
        return [
            """
            CREATE FUNCTION \(self["_schemagen_refuse"])(detail bigint) RETURNS boolean LANGUAGE plpgsql AS $$
            BEGIN RAISE EXCEPTION USING ERRCODE = '\(raw: ServerError.refusalCode)', MESSAGE = detail::text; END $$
            """,
            """
            CREATE FUNCTION \(self["_schemagen_double"])(x float8) RETURNS float8 \(traits) AS $$
            BEGIN
              IF x = 'NaN' THEN RAISE numeric_value_out_of_range; END IF;
              RETURN x;
            END $$
            """,
            """
            CREATE FUNCTION \(self["_schemagen_decimal"])(x numeric) RETURNS numeric \(traits) AS $$
            DECLARE digits text;
            BEGIN
              IF abs(x) < 1e19 AND scale(x) <= 19 THEN RETURN x; END IF;
              IF x = 'NaN' THEN RAISE numeric_value_out_of_range; END IF;
              x := trim_scale(x);
              digits := ltrim(replace(abs(x)::text, '.', ''), '0');
              IF ('0' || rtrim(digits, '0'))::numeric >= \(limit) THEN
                x := trim_scale(round(x, 38 - length(digits) + scale(x)));
              END IF;
              IF scale(x) > 128 OR abs(x) >= \(limit) * 1e127 THEN RAISE numeric_value_out_of_range; END IF;
              RETURN x;
            END $$
            """,
            """
            CREATE FUNCTION \(self["_schemagen_quotient"])(x numeric, n numeric) RETURNS numeric \(traits) AS $$
            DECLARE exponent int := -min_scale(x); digits numeric := abs(x) * ('1e' || min_scale(x))::numeric; dropped int := 0;
            BEGIN
              IF x = 0 THEN RETURN 0; END IF;
              WHILE digits % 10 = 0 LOOP digits := div(digits, 10); exponent := exponent + 1; END LOOP;
              WHILE n % 10 = 0 LOOP n := div(n, 10); exponent := exponent - 1; END LOOP;
              digits := div(digits * 1e38, n);
              WHILE div(digits, ('1e' || dropped)::numeric) >= \(limit) LOOP dropped := dropped + 1; END LOOP;
              RETURN sign(x) * trunc(digits, -dropped) * ('1e' || exponent - 38)::numeric;
            END $$
            """,
        ]
    }
}
