# conda build packaging --python 3.13 -c conda-forge -c bioconda    (gb-io is on Bioconda only)
{% set version = load_file_regex(load_file="ccdca_hpc/version.py", regex_pattern='"(.+)"')[1] %}

package:
  name: ccdca-hpc
  version: "{{ version }}"

source:
  path: ..

build:
  number: 0
  skip: true  # [py<311 or win]
  script: "{{ PYTHON }} -m pip install --no-deps --no-build-isolation ."
  entry_points:
    - ccdca = ccdca_hpc.cli:main

requirements:
  build:
    - {{ compiler("c") }}
  host:
    - python
    - pip
    - setuptools >=77
    - cython >=3.2.1
  run:
    - python
    - click >=8.2
    - gb-io >=0.4
    - gemmi >=0.7.4
    - greenlet >=3.0
    - h5py >=3.16
    - jinja2 >=3.1
    - lazy-loader >=0.4
    - matplotlib-base >=3.8
    - mpi4py >=4.1
    - numpy >=2.0
    - pillow >=10.1
    - python-isal >=1.6
    - python-xxhash >=3.4
    - rich >=13
    - scipy >=1.13
    - threadpoolctl >=3.5
    - xopen >=2.1
  run_constrained:
    - mpich <5  # 5.0 hangs when SLURM requeues a job

test:
  commands:
    - ccdca demo

about:
  license: MIT
  license_file: LICENSE
  summary: Direct coupling analysis at genome scale
