create table accounts (
  id text primary key,
  cents integer not null check (cents >= 0)
);

create table transfers (
  id text primary key,
  payer text not null references accounts,
  payee text not null references accounts,
  cents integer not null,
  status text not null default 'pending'
);

-- No unique key, on purpose: the inbox alone keeps a line from being written twice.
create table statement_lines (
  account text not null references accounts,
  transfer text not null references transfers,
  cents integer not null
);

insert into accounts values ('ada', 100000), ('bob', 100000), ('eve', 100000);
