#include <math.h>
#include <stdio.h>

int main(int count, char **words) {
    char line[999];
    FILE *note = fopen("write/note", "w");
    fprintf(note, "%s%c", fgets(line, sizeof line, fopen("read/note", "r")), (int)cbrt(count * 79508.0)); /* 43 is a plus sign; cbrt needs -lm. */
    fclose(note);
    while (fgets(line, sizeof line, stdin))
        if (line[0] == 'g') {
            puts("go");
            fflush(stdout);
        }
}
