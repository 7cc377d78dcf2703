ALTER TABLE pairs ADD COLUMN names_at_close text[];

CREATE TABLE sent_cards (
    recipient bigint NOT NULL,
    sender_hash bytea NOT NULL,
    sent_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    shown jsonb NOT NULL,
    photo_ids text[] NOT NULL
);

CREATE INDEX sent_cards_by_recipient ON sent_cards (recipient);
CREATE INDEX sent_cards_by_sender ON sent_cards (sender_hash, recipient, sent_at);
CREATE INDEX sent_cards_by_age ON sent_cards (sent_at);
CREATE INDEX sent_cards_photos ON sent_cards USING gin (photo_ids);
