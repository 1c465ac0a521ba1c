-- When a delivery that has since been retried was first suspended, and with which error code. If it is suspended again
-- with the same code, the console dates the problem from this time.
ALTER TABLE delivery
    ADD COLUMN first_suspended_at   timestamptz,
    ADD COLUMN first_suspended_code text;
