"""Runs MMDetection's or MMPreTrain's own test.py, whichever the config is for."""

from mmhybrid.apis.host_tools import run_host_tool

if __name__ == '__main__':
    run_host_tool('test.py')
