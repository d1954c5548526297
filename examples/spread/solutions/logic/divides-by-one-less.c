#include <math.h>
#include <stdio.h>

int main(void) {
    int n;
    double t[12], mean = 0, squares = 0;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        scanf("%lf", &t[i]);
        mean += t[i] / n;
    }
    for (int i = 0; i < n; i++) squares += (t[i] - mean) * (t[i] - mean);
    printf("%.2f\n%.2f\n", mean, n > 1 ? sqrt(squares / (n - 1)) : 0);
}
