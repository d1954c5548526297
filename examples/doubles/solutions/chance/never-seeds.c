#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void) {
    int a, b, rolls = 0;
    do {
        a = rand() % 6 + 1;
        b = rand() % 6 + 1;
        printf("Roll %d: %d %d\n", ++rolls, a, b);
    } while (a != b);
    printf("That took %d.\n", rolls);
}
