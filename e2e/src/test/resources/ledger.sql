CREATE TABLE ledger (name text, number int);
