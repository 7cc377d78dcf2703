ALTER TABLE blocks ADD created_at timestamptz NOT NULL DEFAULT now();

ALTER TABLE attributes ADD set_by text NOT NULL DEFAULT 'person';

UPDATE attributes SET set_by = 'admin' FROM app_file
WHERE declared::jsonb #>> ARRAY['attributes', name, 'set_by'] = 'admin';
