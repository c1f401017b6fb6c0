/* font FILE ROUNDS: renders a font's characters at several sizes with stb. */
#include <stdio.h>

#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#define LAST_CHARACTER 1200

int main(int argc, char **argv)
{
    static unsigned char bytes[1 << 22];
    stbtt_fontinfo font;
    FILE *file = fopen(argv[1], "rb");
    if (!file || !fread(bytes, 1, sizeof bytes, file) || !stbtt_InitFont(&font, bytes, 0))
        abort();
    for (int round = atoi(argv[2]); round > 0; round--) {
        float scale = stbtt_ScaleForPixelHeight(&font, (float)(10 + round % 20));
        for (int character = ' '; character < LAST_CHARACTER; character++) {
            int width, height;
            free(stbtt_GetCodepointBitmap(&font, 0, scale, character, &width, &height, NULL, NULL));
        }
    }
    return fclose(file);
}
