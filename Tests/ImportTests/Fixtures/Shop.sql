-- Text and composite keys, self references, two keys to one table, a one-to-one and join tables.
CREATE TABLE countries (code TEXT PRIMARY KEY COLLATE NOCASE, name VARCHAR(40) NOT NULL UNIQUE) WITHOUT ROWID;
CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    EMAIL_ADDRESS TEXT NOT NULL CHECK (EMAIL_ADDRESS LIKE '%@%' /* ) */ AND length(EMAIL_ADDRESS) > 2),
    is_admin BOOLEAN NOT NULL DEFAULT FALSE,
    joined_at DATETIME DEFAULT CURRENT_TIMESTAMP,
    token UUID,
    parent_id INTEGER REFERENCES USERS ON DELETE SET NULL,
    country_code TEXT REFERENCES countries (code)
);
CREATE TABLE profiles (user_id INTEGER PRIMARY KEY REFERENCES users ON DELETE CASCADE, "check" TEXT DEFAULT 'it''s CHECK (x)', photo BLOB DEFAULT x'00ff');
CREATE TABLE follows (
    follower_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    idol_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (follower_id, idol_id)
);
CREATE TABLE orders (
    year INTEGER NOT NULL,
    number INTEGER NOT NULL,
    buyer_id INTEGER NOT NULL REFERENCES users ON DELETE RESTRICT,
    seller_id INTEGER REFERENCES users ON DELETE SET NULL,
    PRIMARY KEY (year, number)
);
CREATE TABLE "Order Details" (
    order_year INTEGER NOT NULL,
    order_number INTEGER NOT NULL,
    "Line No." INTEGER NOT NULL DEFAULT '1',
    "Unit Price" DECIMAL(10, 2) NOT NULL DEFAULT (-0.5),
    weight REAL DEFAULT (random()),
    PRIMARY KEY (order_year, order_number, "Line No."),
    FOREIGN KEY (order_year, order_number) REFERENCES orders ON DELETE CASCADE
);
CREATE TABLE visits (user_id INTEGER REFERENCES users ON DELETE CASCADE, country_code TEXT REFERENCES countries);
CREATE INDEX by_buyer ON orders (buyer_id);
CREATE INDEX by_date ON users (is_admin, joined_at DESC);
CREATE UNIQUE INDEX by_email ON users (lower(EMAIL_ADDRESS));
CREATE UNIQUE INDEX by_token ON users (token) WHERE is_admin;
CREATE VIEW admins AS SELECT * FROM users WHERE is_admin;
CREATE TRIGGER greet AFTER INSERT ON users BEGIN SELECT 1; END;

INSERT INTO countries VALUES ('PT', 'Portugal'), ('JP', '日本');
INSERT INTO users VALUES
    (-5, 'a@example.com', 1, '2001-01-02 00:00:00.25', '123e4567-e89b-12d3-a456-426614174000', 9223372036854775807, 'pt'),
    (9223372036854775807, 'b@example.com', 'f', '2001-01-01T01:00:00+01:00', NULL, NULL, NULL);
INSERT INTO profiles VALUES (9223372036854775807, 'a' || char(0) || 'b', x'');
INSERT INTO follows VALUES (-5, 9223372036854775807);
INSERT INTO orders VALUES (2024, 7, -5, 9223372036854775807), (2025, 7, 9223372036854775807, NULL);
INSERT INTO "Order Details" VALUES (2025, 7, 1, 19.99, 0.1), (2024, 7, 1, 3, NULL);
INSERT INTO visits VALUES (-5, 'JP'), (-5, 'PT');
