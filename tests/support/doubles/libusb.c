/* A stand-in for libusb with four model-1414 Kinects on it, for the real libfreenect to drive.
 *
 * USB_DOUBLE names a folder. Its file `bus` is the struct below, shared with the test and with
 * every process that loads this library; `pictures-N` holds camera N's packed frames. Packets
 * come at the real pace, and are lost when the host falls behind its queued transfers.
 */
#include <fcntl.h>
#include <libusb-1.0/libusb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { CAMERAS = 4, QUEUE = 64, HEADER = 12, PAYLOAD = 1748, PACKETS = 242, PICTURE = 422400 };
enum { MICROFRAME_NS = 125000, MICROFRAMES_A_FRAME = 267, TICKS_A_FRAME = 2002155 };

/* In the order of FAULTS in usb.py. */
enum { NONE, UNPLUGGED, HANG, REFUSED, UNREADABLE, NAMELESS, DEAF, SILENT, FROZEN, EMPTY, CRASH,
       GAPS, LOSSY, SIGNALS, SHUFFLING, STALLING, TORN };

struct libusb_device { int fault, shift, holder, streaming; float packing_seconds; };
static volatile struct { int starts, order[CAMERAS]; struct libusb_device cameras[CAMERAS]; } *bus;

struct libusb_device_handle {
    libusb_device *camera;
    int claim, reply_length;
    unsigned char reply[512];
};

/* A process streams from one camera at most. */
static struct libusb_transfer *queue[QUEUE];
static int queued, picture_count;
static unsigned char *pictures;
static long long microframe;

static int number_of(libusb_device *camera) { return camera - (libusb_device *)bus->cameras; }

static int open_file(const char *name, int number) {
    char path[4096];
    int length = snprintf(path, sizeof path, "%s/", getenv("USB_DOUBLE"));
    snprintf(path + length, sizeof path - length, name, number);
    return open(path, O_RDWR);
}

static long long nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void hang_if_told(libusb_device *camera) {
    if (camera->fault == HANG)
        for (;;) pause(); /* even after the fault has ended */
}

int libusb_init(libusb_context **context) {
    bus = mmap(0, sizeof *bus, PROT_READ | PROT_WRITE, MAP_SHARED, open_file("bus", 0), 0);
    *context = (libusb_context *)bus;
    if (bus == MAP_FAILED) return LIBUSB_ERROR_OTHER;
    bus->starts++;
    return 0;
}

ssize_t libusb_get_device_list(libusb_context *context, libusb_device ***list) {
    ssize_t count = 0;
    static int listings;
    /* A shuffling bus turns round after the count and the serials have been read. */
    int is_reversed = bus->cameras[0].fault == SHUFFLING && listings++ >= 2;
    *list = calloc(CAMERAS + 1, sizeof **list);
    for (int place = 0; place < CAMERAS; place++) {
        int number = bus->order[is_reversed ? CAMERAS - 1 - place : place];
        if (bus->cameras[number].fault != UNPLUGGED)
            (*list)[count++] = (libusb_device *)&bus->cameras[number];
    }
    return count;
}

int libusb_get_device_descriptor(libusb_device *camera, struct libusb_device_descriptor *out) {
    *out = (struct libusb_device_descriptor){
        .idVendor = 0x045e, .idProduct = 0x02ae, .bcdDevice = 0x010b, .iSerialNumber = 3};
    return 0;
}

int libusb_open(libusb_device *camera, libusb_device_handle **handle) {
    if (camera->fault == UNPLUGGED) return LIBUSB_ERROR_NO_DEVICE;
    if (camera->fault == UNREADABLE) return LIBUSB_ERROR_ACCESS;
    *handle = calloc(1, sizeof **handle);
    (*handle)->camera = camera;
    (*handle)->claim = open_file("pictures-%d", number_of(camera));
    return 0;
}

int libusb_get_string_descriptor_ascii(libusb_device_handle *handle, uint8_t index,
                                       unsigned char *text, int size) {
    if (handle->camera->fault == DEAF) return sleep(1), LIBUSB_ERROR_TIMEOUT; /* as libusb does */
    if (handle->camera->fault == NAMELESS) return snprintf((char *)text, size, "%016d", 0);
    return snprintf((char *)text, size, "A0036200000000%dA", number_of(handle->camera));
}

int libusb_claim_interface(libusb_device_handle *handle, int interface) {
    if (flock(handle->claim, LOCK_EX | LOCK_NB)) return LIBUSB_ERROR_BUSY;
    off_t size = lseek(handle->claim, 0, SEEK_END);
    pictures = mmap(0, size, PROT_READ, MAP_SHARED | MAP_POPULATE, handle->claim, 0);
    picture_count = size / PICTURE;
    handle->camera->holder = getpid();
    return 0;
}

void libusb_close(libusb_device_handle *handle) {
    close(handle->claim);
    free(handle);
}

/* A command is four 16-bit words (magic, length, opcode, tag) and its arguments. So is a reply. */
static void answer(libusb_device_handle *handle, const uint16_t *command) {
    uint16_t *reply = memset(handle->reply, 0, sizeof handle->reply);
    int opcode = command[2], first = command[4], length = 2;
    if (opcode == 0x03 && first == 0x06) handle->camera->streaming = command[5] == 2;
    if (opcode == 0x04) {
        const float zero_plane[] = {7.5, 2.3, 120, 0.1042};
        memcpy(handle->reply + 8 + 94, zero_plane, sizeof zero_plane);
        length = 322;
    }
    if (opcode == 0x16) length = first == 0x40 ? 118 : first == 0x41 ? 8 : 4;
    if (opcode == 0x16 && first == 0) reply[5] = handle->camera->shift;
    reply[0] = 'R' | 'B' << 8, reply[1] = length / 2, reply[2] = opcode, reply[3] = command[3];
    handle->reply_length = 8 + length;
}

int libusb_control_transfer(libusb_device_handle *handle, uint8_t type, uint8_t request,
                            uint16_t value, uint16_t index, unsigned char *data, uint16_t length,
                            unsigned timeout) {
    hang_if_told(handle->camera);
    if (handle->camera->fault == UNPLUGGED) return LIBUSB_ERROR_NO_DEVICE;
    if (handle->camera->fault == STALLING) return LIBUSB_ERROR_PIPE;
    while (handle->camera->fault == DEAF && !timeout) pause();
    if (handle->camera->fault == DEAF) return usleep(1000 * timeout), LIBUSB_ERROR_TIMEOUT;
    if (type & LIBUSB_ENDPOINT_IN) {
        memcpy(data, handle->reply, handle->reply_length);
        return handle->reply_length;
    }
    answer(handle, (uint16_t *)data);
    return length;
}

struct libusb_transfer *libusb_alloc_transfer(int packets) {
    return calloc(1, sizeof(struct libusb_transfer) +
                         packets * sizeof(struct libusb_iso_packet_descriptor));
}

int libusb_submit_transfer(struct libusb_transfer *transfer) {
    if (transfer->endpoint != 0x82) abort(); /* never colour or audio */
    if (transfer->dev_handle->camera->fault == REFUSED) return LIBUSB_ERROR_IO;
    transfer->status = LIBUSB_TRANSFER_COMPLETED;
    queue[queued++] = transfer;
    return 0;
}

int libusb_cancel_transfer(struct libusb_transfer *transfer) {
    transfer->status = LIBUSB_TRANSFER_CANCELLED;
    return 0;
}

/* Returns the length of what the camera sends in this microframe. */
static int write_packet(libusb_device *camera, unsigned char *packet) {
    long long clock = microframe++ + number_of(camera) * 61; /* cameras are not in step */
    long long frame = clock / MICROFRAMES_A_FRAME;
    int index = clock % MICROFRAMES_A_FRAME;
    static int fault;
    if (index == 0) fault = camera->fault; /* a picture changes only between frames */
    int has_gap = fault == LOSSY || (fault == GAPS && frame % 4 == 0);
    if (!camera->streaming || fault == SILENT || index >= PACKETS) return 0;
    if (has_gap && index >= 100 && index < 103) return 0;
    if (fault == TORN && index % 5 == 2) return 0;
    int is_last = index == PACKETS - 1, length = is_last ? PICTURE % PAYLOAD : PAYLOAD;
    uint32_t ticks = frame * TICKS_A_FRAME;
    packet[0] = 'R', packet[1] = 'B';
    packet[3] = index == 0 ? 0x71 : is_last ? 0x75 : 0x72;
    packet[5] = frame * PACKETS + index;
    memcpy(packet + 8, &ticks, sizeof ticks);
    size_t picture = fault == FROZEN ? 0 : frame % picture_count;
    memcpy(packet + HEADER, pictures + picture * PICTURE + index * PAYLOAD, length);
    if (fault == EMPTY) memset(packet + HEADER, 0xff, length);
    return HEADER + length;
}

static void fill(struct libusb_transfer *transfer) {
    int packets = transfer->num_iso_packets;
    libusb_device *camera = transfer->dev_handle->camera;
    long long now = nanoseconds(CLOCK_MONOTONIC) / MICROFRAME_NS;
    if (now - microframe > queued * packets) microframe = now;
    long long due = (microframe + packets) * MICROFRAME_NS;
    struct timespec until = {due / 1000000000, due % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, 0);
    long long began = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (int index = 0; index < packets; index++) {
        struct libusb_iso_packet_descriptor *packet = &transfer->iso_packet_desc[index];
        unsigned char *place = transfer->buffer + index * packet->length;
        packet->actual_length = write_packet(camera, place);
    }
    camera->packing_seconds += (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began) / 1e9;
}

int libusb_handle_events_timeout(libusb_context *context, struct timeval *timeout) {
    static int calls;
    if (!queued) return usleep(timeout->tv_sec * 1000000 + timeout->tv_usec), 0;
    struct libusb_transfer *transfer = queue[0];
    libusb_device *camera = transfer->dev_handle->camera;
    hang_if_told(camera);
    if (camera->fault == CRASH) raise(SIGKILL);
    if (camera->fault == SIGNALS && calls++ % 2) return LIBUSB_ERROR_INTERRUPTED;
    if (camera->fault == UNPLUGGED) transfer->status = LIBUSB_TRANSFER_NO_DEVICE;
    if (transfer->status == LIBUSB_TRANSFER_COMPLETED) fill(transfer);
    memmove(queue, queue + 1, --queued * sizeof *queue);
    transfer->callback(transfer);
    return 0;
}

int libusb_handle_events(libusb_context *context) {
    return libusb_handle_events_timeout(context, &(struct timeval){60, 0});
}

void libusb_exit(libusb_context *context) {}
void libusb_free_device_list(libusb_device **list, int unreference) { free(list); }
void libusb_free_transfer(struct libusb_transfer *transfer) { free(transfer); }
const char *libusb_error_name(int code) { return code == LIBUSB_ERROR_BUSY ? "BUSY" : "ERROR"; }
libusb_device *libusb_get_device(libusb_device_handle *handle) { return handle->camera; }
libusb_device *libusb_get_parent(libusb_device *camera) { return 0; }
uint8_t libusb_get_bus_number(libusb_device *camera) { return 1 + number_of(camera); }
int libusb_get_max_iso_packet_size(libusb_device *camera, unsigned char endpoint) { return 1920; }
int libusb_kernel_driver_active(libusb_device_handle *handle, int interface) { return 0; }
int libusb_attach_kernel_driver(libusb_device_handle *handle, int interface) { return 0; }
int libusb_release_interface(libusb_device_handle *handle, int interface) { return 0; }

/* Linked by libfreenect, but only for the motor, audio, a kernel driver and later models. */
#define NEVER_CALLED(name) \
    void never_##name(void) __asm__(#name); void never_##name(void) { abort(); }
NEVER_CALLED(libusb_bulk_transfer)
NEVER_CALLED(libusb_detach_kernel_driver)
NEVER_CALLED(libusb_free_config_descriptor)
NEVER_CALLED(libusb_get_active_config_descriptor)
NEVER_CALLED(libusb_reset_device)
NEVER_CALLED(libusb_set_interface_alt_setting)
