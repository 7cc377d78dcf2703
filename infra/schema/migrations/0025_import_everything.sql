ALTER TABLE profiles ADD COLUMN changes text[], ADD COLUMN imported_plan text;

ALTER TABLE messages ADD COLUMN imported boolean NOT NULL DEFAULT false;

CREATE TABLE imported_photos (
    person bigint NOT NULL,
    digest text NOT NULL,
    photo_id text NOT NULL,
    position smallint,
    PRIMARY KEY (person, digest)
);
