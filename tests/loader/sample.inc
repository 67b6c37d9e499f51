/* The interface of sample.c, which both its compiler and the loader read. */
typedef struct { size_t s[5]; } SizeND;
typedef struct { unsigned char s[5]; } BoolND;
typedef struct { float s[5]; } VecND;
typedef struct { float x, y; } point;
typedef struct { char name[8]; point corners[2]; int64_t id; bool is_open; const char *note; } box;
typedef enum colour { RED, GREEN = 5, DARK_GREEN, PALE_BLUE = -1, DARK_BLUE = -2 } colour;
enum { SAMPLE_RANK = 2 + 3 };
typedef struct counter counter;
typedef struct other other;
typedef struct node { int value; const struct node *next; } node;
typedef int (*unary)(int value);

int8_t same_int8(int8_t value);
uint16_t same_uint16(uint16_t value);
int64_t same_int64(int64_t value);
uint64_t same_uint64(uint64_t value);
float same_float(float value);
colour same_colour(colour value);
const void *same_pointer(const void *value);
bool negate(bool value);
double weigh(int8_t a, float b, long c, double d, long long e, unsigned f, short g, float h, size_t i, int j);

double weigh_structs(float k, SizeND shape, BoolND flags, VecND first, int rank);
SizeND reverse_shape(SizeND shape);
point swap_point(point p);
BoolND invert_flags(BoolND flags);
box rename_box(box original, const char *name);
float sum_x(const point *points, size_t count);
int sum_nodes(const node *first);

void scan_shape(size_t shape[SAMPLE_RANK], size_t *product, double *ends);
void double_all(int32_t *values, size_t count);
size_t total_length(const char *const *texts, size_t count);
char *shout(char *text);
const int64_t *primes(void);

int counter_create(counter **result, int start);
int counter_next(counter *self);
void counter_destroy(counter *self);
other *other_get(void);
unary find_square(void);
int apply(unary function, int value);

void never_defined(void);
