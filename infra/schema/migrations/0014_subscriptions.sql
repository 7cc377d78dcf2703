CREATE TABLE subscriptions (
    person bigint PRIMARY KEY,
    plan text NOT NULL,
    until timestamptz
);
