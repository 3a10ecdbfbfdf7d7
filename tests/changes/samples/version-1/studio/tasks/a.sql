refresh a -- varchar
