-- The worker then marks the dormant.
ALTER TABLE candidates ADD COLUMN active boolean NOT NULL DEFAULT true;
