/* texture STRIPS: makes noise, enlarges it and compresses it to DXT5, all with stb. */
#include <stdlib.h>
#include <string.h>

#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_dxt.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_perlin.h>

#define SIDE 8
#define LARGE_SIDE 48
#define RGBA 4

int main(int argc, char **argv)
{
    static unsigned char small[SIDE * SIDE * RGBA], large[LARGE_SIDE * LARGE_SIDE * RGBA], block[16];
    for (int strip = atoi(argv[1]); strip > 0; strip--) {
        for (int i = 0; i < SIDE * SIDE * RGBA; i++)
            small[i] = 128 + 100 * stb_perlin_fbm_noise3(i * 0.013f, strip * 0.17f, i % RGBA, 2, 0.5f, 4);
        stbir_resize_uint8_srgb(small, SIDE, SIDE, 0, large, LARGE_SIDE, LARGE_SIDE, 0, RGBA, 3, 0);
        for (size_t at = 0; at < sizeof large; at += 16 * RGBA)
            stb_compress_dxt_block(block, large + at, 1, STB_DXT_HIGHQUAL);
    }
}
