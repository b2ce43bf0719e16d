# A rectangle in pixels, from its top left corner.
float32 x
float32 y
float32 width
float32 height
