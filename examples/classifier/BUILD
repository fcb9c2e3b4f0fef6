exports_files(["export_resnet.py"])
