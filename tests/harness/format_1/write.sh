if [ "$2" = refuse ]; then
  printf 'code,line,column,message\nbad_label,2,passed,no\nempty_cohort,,,none\n' > "$1/rejected.csv"
  exit
fi
echo x > "$1/nothing.csv"
cat > "$1/cells.csv" <<END
id,p,p_error,n,ok,note
007,0.1,1e-6,9007199254740993,true,é
7,nan,0,-1,false,""
c,-inf,0,,,
d,,0,0,true,"a,b"
END
