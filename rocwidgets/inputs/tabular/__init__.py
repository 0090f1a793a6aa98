"""Read results out of a table, in three steps that `opening` joins.

1. `suggest` gives a role to each column whose role is evident, beside those that were named.
2. `ask*` lists the questions that the values leave open. It changes nothing.
3. `load*` takes the rows by those roles alone, and looks at no other column.

The steps hand on a `Reading`, and learn what the values show from its `InputTable`.

The rules are these. Labels and scores are never rewritten on a guess. A spare column never changes
a count, a rate or an AUC. A question needs evidence in the values, of all rows and in any order.
The results say what was counted.
"""
