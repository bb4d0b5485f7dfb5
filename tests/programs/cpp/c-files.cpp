#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main() {
    FILE *file = fopen("absent.pgm", "rb");
    printf("%d %s\n", file == NULL, strerror(errno));

    unsigned char pixels[6] = {0, 10, 200, 255, 32, 9}, back[8] = {};
    file = fopen("image.pgm", "wb");
    fprintf(file, "P5\n# a comment\n%d %d\n255\n", 3, 2);
    printf("%zu %ld\n", fwrite(pixels, 2, 3, file), ftell(file));
    printf("%d %d\n", fgetc(file), ferror(file) != 0);
    fclose(file);

    char line[8];
    int width, height, most;
    file = fopen("image.pgm", "r");
    for (int i = 0; i < 3; i++) printf("[%s]", fgets(line, sizeof line, file));
    printf("%d\n", ungetc(getc(file), file));
    printf("%d\n", fscanf(file, "%d %d %d%*c", &width, &height, &most));
    printf("%zu ", fread(back, 4, 2, file));
    printf("%d %d %d %d\n", width * height, most, back[5], feof(file));
    printf("%d\n", fscanf(file, "%d", &width));
    fseek(file, -3, SEEK_END);
    printf("%d ", feof(file));
    printf("%d\n", fgetc(file));
    rewind(file);
    char *whole = NULL;
    size_t room = 0;
    printf("%zd ", getline(&whole, &room, file));
    fputs(whole, stdout);
    free(whole);
    fclose(file);

    file = fopen("numbers.txt", "a+");
    fputs("1.5 2.5\n3.5", file);
    rewind(file);
    for (float value; fscanf(file, "%f", &value) == 1;) printf("%g %d ", value, feof(file));
    fclose(file);

    struct stat facts;
    printf("%d ", stat("image.pgm", &facts));
    int descriptor = open("image.pgm", O_RDONLY);
    printf("%ld %d %zd ", (long)facts.st_size, S_ISREG(facts.st_mode), read(descriptor, line, 2));
    close(descriptor);
    printf("%d ", rename("image.pgm", "numbers.txt"));
    printf("%d ", access("image.pgm", F_OK));
    printf("%d %d\n", remove("numbers.txt"), scanf("%d", &width));
}
