/* Asks slurmctld through libslurm, one request at a time, and prints the seconds that it took:
 *   libslurm_client submit COUNT NODES    held batch jobs
 *   libslurm_client cycle COUNT NODES     allocations, each released at once
 */
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void require(int condition, const char* doing) {
  if (condition) return;
  slurm_perror(doing);
  exit(1);
}

static void submit(job_desc_msg_t job) {
  char* environment[] = {"PATH=/usr/bin:/bin"};
  job.script = "#!/bin/sh\ntrue\n";
  job.work_dir = "/";
  job.environment = environment;
  job.env_size = 1;
  job.priority = 0;
  submit_response_msg_t* reply = NULL;
  require(slurm_submit_batch_job(&job, &reply) == SLURM_SUCCESS, "submit");
  slurm_free_submit_response_response_msg(reply);
}

static void cycle(job_desc_msg_t job) {
  job.immediate = 1;
  resource_allocation_response_msg_t* reply = NULL;
  require(slurm_allocate_resources(&job, &reply) == SLURM_SUCCESS && reply->node_cnt == job.min_nodes,
          "allocate");
  require(slurm_complete_job(reply->job_id, 0) == SLURM_SUCCESS, "release");
  slurm_free_resource_allocation_response_msg(reply);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  slurm_init(NULL);
  job_desc_msg_t job;
  slurm_init_job_desc_msg(&job);
  job.name = "bench";
  job.user_id = getuid();
  job.group_id = getgid();
  job.min_nodes = job.max_nodes = atoi(argv[3]);
  const double start = now();
  for (int left = atoi(argv[2]); left > 0; --left) (strcmp(argv[1], "submit") == 0 ? submit : cycle)(job);
  printf("%.6f\n", now() - start);
  return 0;
}
