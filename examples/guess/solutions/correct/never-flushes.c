#include <stdio.h>

int main(void) {
    int low = 1, high = 100;
    char answer[20] = "";
    printf("Think of a number from 1 to 100.\n");
    while (answer[0] != 'y') {
        int guess = (low + high + 1) / 2;
        printf("My guess: %d ", guess);
        scanf("%19s", answer);
        if (answer[0] == 'h') low = guess + 1;
        if (answer[0] == 'l') high = guess - 1;
    }
    printf("Got it!\n");
}
