printf '%s+' "$(cat read/note)" > write/note
while read -r line; do
    if [ "$line" = go ]; then echo go; fi
done
