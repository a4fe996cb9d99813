/* A quarter turn of an image of small structs.
 *
 * tags: transposes
 * bytes: 6
 * tiny: 4x4 9x7
 * skinny: 3x50000 50000x3
 * ordinary: 45x50 170x190 720x1280
 * powers: 256x256 1024x1024 2048x2048
 * main: 2160x3000
 */
typedef struct {
  short luma, blue, red;
} pixel;

void kernel(int height, int width, const pixel *image /* [height * width] */,
            pixel *turned /* [width * height] */)
{
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      turned[x * height + (height - 1 - y)] = image[y * width + x];
}
