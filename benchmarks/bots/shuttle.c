/* Thinks for no time and never attacks, so every game lasts its 200 turns and a match is all overhead.
   Each turn it sends a few ships from its first planet to a neutral one. With NAP_MS it sleeps that long a turn,
   and leaves a file for each opponent in write/. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
    char line[200];
    int planet = 0, home = -1, garrison = 0, target = -1;
#ifdef NAP_MS
    snprintf(line, sizeof line, "write/%s", getenv("RINGSIDE_OPPONENTS"));
    FILE *note = fopen(line, "w");
    fputs(getenv("RINGSIDE_ROUND"), note);
    fclose(note);
#endif
    while (fgets(line, sizeof line, stdin)) {
        int owner, ships;
        if (sscanf(line, "P %*s %*s %d %d", &owner, &ships) == 2) {
            if (owner == 1 && home < 0) home = planet, garrison = ships;
            if (owner == 0) target = planet;
            planet++;
        } else if (line[0] == 'g') {
#ifdef NAP_MS
            usleep(NAP_MS * 1000);
#endif
            if (home >= 0 && target >= 0 && garrison > 2) printf("%d %d 2\n", home, target);
            printf("go\n");
            fflush(stdout);
            planet = 0, home = target = -1;
        }
    }
}
