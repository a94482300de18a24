CREATE TYPE status AS ENUM ('open', 'paid');
CREATE TABLE invoice (id serial PRIMARY KEY, day date NOT NULL, total numeric NOT NULL, status status NOT NULL, note text);
CREATE TABLE refund (id serial PRIMARY KEY, invoice_id integer NOT NULL, amount numeric NOT NULL);
