INSERT INTO customer VALUES
  (1, 'Ada', 'ada@example.com'),
  (2, 'Bo', 'bo@example.com');

INSERT INTO product VALUES
  (1, 'Desk lamp', 'lighting', 34.5, 12),
  (2, 'Floor lamp', 'lighting', 89, 0),
  (3, 'Oak shelf', 'furniture', 120, 3),
  (4, 'Stool', 'furniture', 45, 8),
  (5, 'Tea pot', 'kitchen', 22.9, 20);

INSERT INTO purchase VALUES
  (101, 1, 5, 1, '2026-01-12', '2026-01-13'),
  (102, 2, 3, 2, '2026-02-03', '2026-02-06'),
  (103, 1, 1, 2, '2026-03-02', '2026-03-04'),
  (104, 1, 4, 1, '2026-03-09', NULL);
