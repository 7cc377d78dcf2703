ALTER TABLE swipes
    ADD COLUMN replaced_time bigint,
    ADD COLUMN like_chance real,
    ADD COLUMN like_back_chance real,
    ADD COLUMN distance_km smallint,
    ADD COLUMN answered boolean NOT NULL DEFAULT false;

CREATE TABLE likes_given (
    person bigint PRIMARY KEY,
    day date NOT NULL,
    likes integer NOT NULL,
    supers integer NOT NULL
) WITH (fillfactor = 70);

CREATE TABLE rechecks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    person bigint NOT NULL,
    other bigint
);
