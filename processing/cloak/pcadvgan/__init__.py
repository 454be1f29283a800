"""PcadvGAN: Yang, Liu and Wu, IEEE Access, 2020, doi:10.1109/ACCESS.2020.2999449."""
