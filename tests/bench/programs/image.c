/* image ROWS: encodes a picture as PNG and as JPEG with stb, and decodes both. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#define WIDTH 1024
#define CHANNELS 3

struct buffer {
    unsigned char *bytes;
    int size;
};

static void append(void *context, void *bytes, int size)
{
    struct buffer *buffer = context;
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

static void decode(struct buffer *buffer)
{
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(buffer->bytes, buffer->size, &width, &height, &channels, 0);
    if (!pixels)
        abort();
    free(pixels);
    buffer->size = 0;
}

int main(int argc, char **argv)
{
    int rows = atoi(argv[1]);
    int size = rows * WIDTH * CHANNELS;
    unsigned char *pixels = malloc(size);
    struct buffer encoded = {malloc(2 * size + 65536), 0};
    unsigned noise = 1;
    for (int i = 0; i < size; i++) {
        noise = noise * 1103515245 + 12345;
        pixels[i] = i / CHANNELS % WIDTH / 5 + i / (WIDTH * CHANNELS) * (i % CHANNELS) + (noise >> 29);
    }
    stbi_write_png_to_func(append, &encoded, WIDTH, rows, CHANNELS, pixels, 0);
    decode(&encoded);
    stbi_write_jpg_to_func(append, &encoded, WIDTH, rows, CHANNELS, pixels, 90);
    decode(&encoded);
}
