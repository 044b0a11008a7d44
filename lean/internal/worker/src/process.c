// The worker's process control: forking, the sandbox, and the limits on time and memory.
//
// Lean's official toolchains ship no libc headers, so the few calls are declared here. Descriptor 0
// is a socket to Assay, used in both directions.
#include <lean/lean.h>
#include <stdatomic.h>

struct span { long seconds, nanos; };
extern int clock_gettime(int, struct span *), nanosleep(const struct span *, struct span *);
extern int pthread_create(void **, const void *, void *(*)(void *), void *);
extern int getpid(void), getppid(void), close(int), open(const char *, int, ...);
extern long write(int, const void *, size_t), pread(int, void *, size_t, long);
extern void _exit(int);

#define DONE lean_io_result_mk_ok(lean_box(0))
enum { BUSY_WATCH_MICROS = 10000, IDLE_WATCH_MICROS = 50000, POOL_THREADS = 2 };

static int parent;
static int64_t started;
static uint64_t base_memory, memory_limit;
// The CPU time at which the running request ends, or 0. Whoever swaps it for 0 answers the request.
static _Atomic int64_t deadline;
// The watcher's own CPU time grows with the wall time, and so with the load. It is not the proof's.
static _Atomic uint64_t watcher_micros;

#ifdef __APPLE__
enum { PROCESS_CLOCK = 12, THREAD_CLOCK = 16 };
extern int proc_pid_rusage(int, int, void *);

static uint64_t private_memory(void) {
  uint64_t usage[12] = {0};
  proc_pid_rusage(getpid(), 0, usage);
  return usage[9];  // ri_phys_footprint
}
#else
enum { PROCESS_CLOCK = 2, THREAD_CLOCK = 3 };
extern int getpagesize(void), sscanf(const char *, const char *, ...);
static int statm = -1;

static uint64_t private_memory(void) {
  char text[128] = {0};
  unsigned long resident = 0, from_files = 0;
  if (pread(statm, text, sizeof text - 1, 0) > 0) sscanf(text, "%*u %lu %lu", &resident, &from_files);
  return (uint64_t)(resident - from_files) * getpagesize();
}
#endif

static uint64_t micros_of(int clock) {
  struct span t;
  clock_gettime(clock, &t);
  return (uint64_t)t.seconds * 1000000 + t.nanos / 1000;
}

// Signed, since two readings of a resting process may go slightly backwards.
static int64_t cpu_micros(void) {
  uint64_t watcher = watcher_micros;
  return micros_of(PROCESS_CLOCK) - watcher;
}

static void send_all(const char *bytes, size_t count) {
  while (count > 0) {
    long sent = write(0, bytes, count);
    if (sent <= 0) _exit(1);
    bytes += sent;
    count -= sent;
  }
}

static void die_of(const char *line) {
  send_all(line, __builtin_strlen(line));
  _exit(1);
}

// Ends the process when it passes a limit or is orphaned. Lean's own cancellation does not reach
// the kernel's arithmetic or compiled code.
static void *watch(void *unused) {
  for (int64_t pause = IDLE_WATCH_MICROS, before = 0;;) {
    nanosleep(&(struct span){0, pause * 1000}, NULL);
    if (getppid() != parent) _exit(1);
    watcher_micros = micros_of(THREAD_CLOCK);
    int64_t end = deadline, now = cpu_micros();
    pause = now - before > pause / 4 ? BUSY_WATCH_MICROS : IDLE_WATCH_MICROS;
    before = now;
    if (end == 0) continue;
    bool late = now > end;
    if ((late || private_memory() > memory_limit) && atomic_compare_exchange_strong(&deadline, &end, 0))
      die_of(late ? "{\"reason\":\"timeout\"}\n" : "{\"reason\":\"memory\"}\n");
  }
  return unused;
}

LEAN_EXPORT lean_obj_res assay_follow(uint32_t pid) {
  void *thread;
  parent = pid;
  watcher_micros = 0;
  if (pthread_create(&thread, NULL, watch, NULL) != 0) _exit(1);
  return DONE;
}

LEAN_EXPORT lean_obj_res assay_start_limits(uint32_t cpu_millis, uint32_t memory_mb) {
  started = cpu_micros();
  memory_limit = base_memory + ((uint64_t)memory_mb << 20);
  deadline = started + (uint64_t)cpu_millis * 1000;
  return DONE;
}

LEAN_EXPORT lean_obj_res assay_stop_limits(uint32_t unused) {
  int64_t end = atomic_exchange(&deadline, 0), now = cpu_micros();
  while (end == 0) nanosleep(&(struct span){1, 0}, NULL);  // the watcher is ending the process
  if (now > end) die_of("{\"reason\":\"timeout\"}\n");
  return lean_io_result_mk_ok(lean_box_uint64(now > started ? now - started : 0));
}

LEAN_EXPORT lean_obj_res assay_grown_mb(uint32_t unused) {
  uint64_t now = private_memory();
  return lean_io_result_mk_ok(lean_box_uint32(now > base_memory ? (now - base_memory) >> 20 : 0));
}

LEAN_EXPORT lean_obj_res assay_send(b_lean_obj_arg line) {
  send_all(lean_string_cstr(line), lean_string_size(line) - 1);
  return DONE;
}

LEAN_EXPORT lean_obj_res assay_exit(uint32_t code) {
  _exit(code);
  return DONE;
}

#ifdef __linux__
extern int fork(void), waitpid(int, int *, int), dup2(int, int), prctl(int, ...), poll(void *, unsigned long, int);
extern long recvmsg(int, void *, int);
enum { POLLIN = 1, WNOHANG = 1, O_WRONLY = 1, PR_SET_SECCOMP = 22, PR_SET_NO_NEW_PRIVS = 38, SECCOMP_MODE_FILTER = 2 };

static bool pool_stopped;

// A thread pool survives neither a fork nor, as far as the filter goes, the start of the sandbox.
static void stop_pool(void) {
  if (!pool_stopped) lean_finalize_task_manager();
  pool_stopped = true;
}

// How the latest children ended.
enum { REMEMBERED = 4096 };
static struct { int pid, status; } ended[REMEMBERED];
static unsigned ended_count;

static bool reap(int pid, int options) {
  int status;
  if ((pid = waitpid(pid, &status, options)) <= 0) return false;
  ended[ended_count % REMEMBERED].pid = pid;
  ended[ended_count++ % REMEMBERED].status = status;
  return true;
}

// Returns the wait status of a child that has been killed or has ended, or -1.
static int status_of(int pid) {
  reap(pid, 0);
  for (unsigned age = 1; age <= REMEMBERED; age++)
    if (ended[(ended_count - age) % REMEMBERED].pid == pid) return ended[(ended_count - age) % REMEMBERED].status;
  return -1;
}

// Receives the id of a child that has ended, or else 0 with the socket and standard error of a new one.
static bool receive(int *pid, int descriptors[2]) {
  struct { void *base; size_t length; } part = {pid, sizeof *pid};
  struct { size_t length; int level, type, descriptors[2]; } control = {0};
  struct { void *name; unsigned name_length; void *parts; size_t count; void *control; size_t control_length; int flags; }
      message = {NULL, 0, &part, 1, &control, sizeof control, 0};
  if (recvmsg(0, &message, 0) != sizeof *pid || (*pid == 0 && control.length != sizeof control)) return false;
  descriptors[0] = control.descriptors[0];
  descriptors[1] = control.descriptors[1];
  return true;
}

// Answers each request with the id of a new child, or the status of an old one. Returns only in a child.
LEAN_EXPORT lean_obj_res assay_fork_server(uint32_t unused) {
  int self = getpid(), pid, descriptors[2];
  stop_pool();
  for (;;) {
    while (reap(-1, WNOHANG)) {}
    struct { int descriptor; short wanted, got; } socket = {0, POLLIN, 0};
    if (poll(&socket, 1, 1000) <= 0) continue;
    if (!receive(&pid, descriptors)) break;
    if (pid != 0) {
      send_all((const char *)&(int){status_of(pid)}, sizeof(int));
      continue;
    }
    pid = fork();
    if (pid == 0) {
      dup2(descriptors[0], 0);
      dup2(descriptors[1], 2);
    }
    close(descriptors[0]);
    close(descriptors[1]);
    if (pid == 0) return assay_follow(self);
    send_all((const char *)&pid, sizeof pid);
  }
  while (waitpid(-1, NULL, 0) > 0) {}
  return assay_exit(0);
}

// Puts this thread, and those that it starts, under a seccomp filter. Says whether that worked.
LEAN_EXPORT lean_obj_res assay_confine(b_lean_obj_arg filter) {
  stop_pool();
  statm = open("/proc/self/statm", 0);
  base_memory = private_memory();
  // If the machine runs out of memory, a checker should go before Assay or a model server does.
  int score = open("/proc/self/oom_score_adj", O_WRONLY);
  write(score, "1000", 4);
  close(score);
  struct { unsigned short length; void *code; } program = {lean_sarray_size(filter) / 8, lean_sarray_cptr(filter)};
  bool confined = prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 && prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program) == 0;
  lean_init_task_manager_using(POOL_THREADS);
  return lean_io_result_mk_ok(lean_box(confined));
}
#else
LEAN_EXPORT lean_obj_res assay_fork_server(uint32_t unused) { return assay_exit(1); }

LEAN_EXPORT lean_obj_res assay_confine(b_lean_obj_arg filter) {
  base_memory = private_memory();
  return lean_io_result_mk_ok(lean_box(false));
}
#endif
