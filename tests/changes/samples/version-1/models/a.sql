select at(2), cast(x as varchar)
from t
