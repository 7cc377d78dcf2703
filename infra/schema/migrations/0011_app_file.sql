-- One row: the app file that is in force, as the JSON of an infra.app.file.AppFile.
CREATE TABLE app_file (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    declared text NOT NULL DEFAULT '{}',
    adopted_at timestamptz NOT NULL DEFAULT now()
);

-- One row per attribute that any app file declared, as last declared. Unique: name; code.
CREATE TABLE attributes (
    name text PRIMARY KEY,
    code integer NOT NULL UNIQUE,  -- features.traits.code
    type text NOT NULL,
    shown_to text NOT NULL,
    filter boolean NOT NULL,  -- false once it is retired
    is_switched boolean NOT NULL DEFAULT false,  -- `filter` changed, and profiles have yet to follow
    -- Its place in the search's sketch, fixed once it has a filter. A number's ends are traits.
    lane smallint,
    low bigint,
    high bigint
);

INSERT INTO app_file DEFAULT VALUES;

ALTER TABLE profiles
    ADD vector bytea,
    ADD gender_label text,
    ADD attributes jsonb NOT NULL DEFAULT '{}',
    ADD filters jsonb NOT NULL DEFAULT '{}',
    ADD traits int8multirange NOT NULL DEFAULT '{}',
    ADD wanted int8multirange[] NOT NULL DEFAULT '{}',
    ADD trait_codes bytea NOT NULL DEFAULT '',
    ADD wanted_codes bytea NOT NULL DEFAULT '',
    ADD trait_bits bit(256),
    ADD wanted_bits bit(256),
    ADD wanted_lanes smallint NOT NULL DEFAULT 0;

ALTER TABLE candidates
    ADD trait_bits bit(256),
    ADD wanted_bits bit(256),
    ADD wanted_lanes smallint NOT NULL DEFAULT 0;
