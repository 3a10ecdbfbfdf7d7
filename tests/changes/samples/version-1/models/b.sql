select
  at(6),
  farm(k),
  y
from t
