-- The services share a database to keep the example short. Each touches only its own tables.
-- `history` and `ledger` have no unique key, on purpose: the inbox alone keeps a line from being written twice.

-- Orders

create table products (
  sku text primary key,
  cents integer not null
);

create table orders (
  id text primary key,
  sku text not null references products,
  quantity integer not null,
  cents integer not null,
  status text not null default 'placed'
);

create table history (
  line bigint generated always as identity,
  order_id text not null references orders,
  event text not null
);

create index on history (order_id);

insert into products values ('tea', 450), ('mug', 1200);

-- Payments

create table payments (
  id text primary key,
  customer text not null,
  cents integer not null,
  refunded boolean not null default false
);

create table ledger (
  line bigint generated always as identity,
  customer text not null,
  account text not null,
  cents integer not null,
  balance bigint not null check (balance >= 0)
);

create index on ledger (customer, line);

-- Warehouse

create table stock (
  sku text primary key,
  available integer not null
);

create table shipments (
  order_id text primary key,
  sku text not null references stock,
  quantity integer not null,
  status text not null default 'reserved'
);

insert into stock values ('tea', 1000), ('mug', 1000);
